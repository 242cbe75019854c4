"""Files, connections and the formats that R reads and writes."""
