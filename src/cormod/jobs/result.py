"""A result as users hold it: its data, with the report that shows them."""

import re
from os import PathLike
from pathlib import Path

import pandas as pd

from cormod.core.caller import as_keywords
from cormod.jobs.keywords import choices
from cormod.results import storage
from cormod.results.data import ResultData
from cormod.results.describe import headline
from cormod.results.folder import result_folder
from cormod.results.tsv import write_table


class Result(ResultData):
    """Modules, their network and the evidence for them. The tables are as in the saved folder.

    `find_modules` and `load` return one.

    Attributes
    ----------
    modules, module_summary : pandas.DataFrame
        A row for every input feature, and for every module.
    eigengenes : pandas.DataFrame
        `sample`, then a column per module.
    edges, selection, sample_checks : pandas.DataFrame
        The network, the candidate networks, and each sample's checks.
    traits, contrasts, sheet, enrichment, normalized : pandas.DataFrame or None
        None if the run did not make them.
    supermodules : Result or None
        From the default method: the main patterns, as a result of their own.
    profiles : pandas.DataFrame
        The analysed features × samples, each row centred and of unit length.
    summary : dict
        The options, the counts, the verdict, and what was done to the data.

    Examples
    --------
    >>> result.labels.value_counts().tolist()
    [60, 60, 60, 60]
    """

    def save(self, folder: str | PathLike[str]) -> None:
        """Write the result folder, whole or not at all.

        Parameters
        ----------
        folder : str or path
            A new or empty folder, or one with an earlier result, which is replaced.

        Examples
        --------
        >>> result.save("out")
        """
        with result_folder(folder, self.inputs) as new:
            self._write(new)

    def _write(self, folder: Path) -> None:
        super()._write(folder)
        if not self.summary["options"]["no_report"]:
            from cormod.report.paper import write_figures

            write_figures(self, folder / "figures")
            (folder / "report.html").write_bytes(self.to_html().encode())

    def to_html(self) -> str:
        """The report.

        Returns
        -------
        str
            One self-contained page.

        Examples
        --------
        >>> result.to_html()[:15]
        '<!doctype html>'
        """
        from cormod.report.page import page

        return page(self)

    def __repr__(self) -> str:
        return as_keywords("\n".join(self.findings()), choices())

    def _repr_html_(self) -> str:
        from cormod.report.page import notebook

        return notebook(self)


class Results(dict[str, Result]):
    """A result for each level of a column, as `find_modules(by=...)` gives them.

    Attributes
    ----------
    left_out : dict
        Why each of the other levels has none.
    """

    def __init__(self) -> None:
        self.left_out: dict[str, str] = {}

    def folders(self) -> dict[str, str]:
        """The name of each level's folder: its own, as far as file systems allow."""
        names: dict[str, str] = {}
        for level in self:
            name = re.sub(r'[<>:"/\\|?*\x00-\x1f]|^\.|[. ]$', "_", level[:60])
            while name.casefold() in {"levels.tsv", *map(str.casefold, names.values())}:
                name += "_"
            names[level] = name
        return names

    def save(self, folder: str | PathLike[str]) -> None:
        """Write a result folder for each level inside this one, and `levels.tsv` to list them."""
        folders = self.folders()
        with result_folder(folder, next(iter(self.values())).inputs) as new:
            for level, result in self.items():
                (new / folders[level]).mkdir()
                result._write(new / folders[level])
            rows = [
                (level, folders[level], len(each.eigengenes), len(each.module_summary), "")
                for level, each in self.items()
            ]
            rows += [(level, "", 0, 0, why) for level, why in self.left_out.items()]
            headings = ["level", "folder", "samples", "modules", "left_out"]
            write_table(pd.DataFrame(rows, columns=headings), new / "levels.tsv")

    def findings(self) -> list[str]:
        """A line for each level."""
        lines = [
            f"{level}: {headline(each.module_summary, each.summary['n_analysed'], 'module')}"
            for level, each in self.items()
        ]
        return lines + [f"{level}: no result. {why}" for level, why in self.left_out.items()]

    def __repr__(self) -> str:
        return "\n".join(self.findings())


def load(folder: str | PathLike[str]) -> Result:
    """Open a result that this or an earlier release saved.

    Parameters
    ----------
    folder : str or path
        What `cormod run` or `Result.save` wrote. Its tables may have been sorted since.

    Returns
    -------
    Result
        As it was saved.

    Examples
    --------
    >>> result.save("out")
    >>> cormod.load("out").labels.equals(result.labels)
    True
    """
    return Result.of(storage.read(Path(folder).expanduser()))
