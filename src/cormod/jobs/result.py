"""A result as users hold it: its data, with the report that shows them."""

from os import PathLike
from pathlib import Path

from cormod.core.caller import as_keywords
from cormod.jobs.keywords import choices
from cormod.results import storage
from cormod.results.data import ResultData
from cormod.results.folder import result_folder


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
            if not self.summary["options"]["no_report"]:
                from cormod.report.paper import write_figures

                write_figures(self, new / "figures")
                (new / "report.html").write_bytes(self.to_html().encode())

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
