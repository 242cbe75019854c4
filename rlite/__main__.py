from rlite.frontends.cli import main

raise SystemExit(main())
