"""The result of looking for modules in a second table."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from cormod.results.folder import result_folder
from cormod.results.storage import refuse_to_replace
from cormod.results.text import write_json
from cormod.results.tsv import write_table

WEAK, STRONG = 2, 10


@dataclass(frozen=True, eq=False, repr=False)
class Preservation:
    """The evidence that each module holds in a second table."""

    table: pd.DataFrame
    """One row per module; see docs/analysis.md."""
    summary: dict[str, Any]
    inputs: tuple[Path, ...] = ()

    def __repr__(self) -> str:
        about, counts = self.summary, self.table["evidence"].value_counts()
        strong, weak, none, untested = (
            counts.get(evidence, 0) for evidence in ("strong", "weak", "none", "untested")
        )
        level = about["level"]
        return (
            f"The second table has {about['n_shared']:,} of the {about['n_reference']:,} analysed "
            f"features.\n{level.capitalize()}s with strong evidence of preservation "
            f"(Zsummary above {STRONG}): "
            f"{strong}; weak ({WEAK} to {STRONG}): {weak}; none: {none}"
            + (f"; too few features left to test: {untested}" if untested else "")
            + f".\nThe {level}s save {about['savings']:.1%} of the codelength in the second table, "
            f"against {about['reference_savings']:.1%} in the first and "
            f"{about['shuffled_savings']:.1%} with shuffled labels."
        )

    def save(self, folder: str | PathLike[str]) -> None:
        """Write preservation.tsv and summary.json, whole or not at all.

        Parameters
        ----------
        folder : str or path
            Any but that of the result which was tested.

        Examples
        --------
        >>> cormod.preserve(result, table, replicates=10).save("preserved")
        """
        refuse_to_replace(folder, self.summary["reference_sha256"])
        with result_folder(folder, self.inputs) as new:
            write_table(self.table, new / "preservation.tsv")
            write_json(self.summary, new / "summary.json")
