"""The data sets of `rpart`; `sets/catalogue.tsv` credits their sources."""

from rlite.library.package_data import define_data_sets

define_data_sets(__name__)
