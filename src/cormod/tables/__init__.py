"""Reading tables, sample sheets and lists of features."""

from cormod.tables.dataset import Dataset
from cormod.tables.groups import read_collections, read_gene_sets, read_labels
from cormod.tables.read import as_dataset, files_among

__all__ = [
    "Dataset",
    "as_dataset",
    "files_among",
    "read_collections",
    "read_gene_sets",
    "read_labels",
]
