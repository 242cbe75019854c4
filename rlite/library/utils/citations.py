"""How to cite rlite, in words and for BibTeX."""

from __future__ import annotations

from rlite import __version__
from rlite.library.api import Console, Evaluator, Value, builtin, generic, method
from rlite.library.loader import STANDARD
from rlite.runtime.build import class_attr, named_list, strings
from rlite.runtime.coerce import as_strings
from rlite.runtime.values import RList

generic(__name__, "toBibtex(object, ...)")


@builtin('citation(package = "base", ...)')
def citation(r: Evaluator, package: str) -> RList:
    """How to cite the software that ran an analysis; `toBibtex` gives it as a BibTeX entry."""
    r.call("packageVersion", package)
    fields = {"title": "rlite, an implementation of R", "note": f"Version {__version__}"}
    return named_list(fields, "citation").with_attrs({"package": package})


@method("print.citation(x, ...)", visible=False)
def print_citation(out: Console, x: RList) -> Value:
    """Say how to cite the software."""
    out.line(f"To cite the software that you used: rlite {__version__}, an implementation of R.")
    if (package := x.attr("package")) not in STANDARD:
        out.line(f"Its functions for ‘{package}’ follow the R package of that name.")
    return x


def _bibtex(lines: list[str], names: list[str] | None = None) -> Value:
    return strings(lines, names).with_attrs({"class": class_attr("Bibtex")})


@method("toBibtex.citation(object, ...)")
def citation_as_bibtex(object: RList) -> Value:
    """A citation as the lines of a BibTeX entry."""
    fields = {name: f"  {name} = {{{as_strings(text)[0]}}}," for name, text in object.items()}
    return _bibtex(["@Manual{,", *fields.values(), "}"], ["", *fields, ""])


@method("toBibtex.person(object, ...)")
def people_as_bibtex(object: RList) -> Value:
    """People as BibTeX's list of authors; a name of one part is kept whole by braces."""
    parts = ([" ".join(as_strings(one[name])) for name in ("family", "given")] for one in object)
    names = (", ".join(pair) if all(pair) else f"{{{''.join(pair)}}}" for pair in parts)
    return _bibtex([" and ".join(names)])


@method("print.Bibtex(x, prefix = '', ...)", visible=False)
def print_bibtex(out: Console, x: Value, prefix: str) -> Value:
    """Show the lines of a BibTeX entry."""
    out.lines(prefix + line for line in as_strings(x))
    return x
