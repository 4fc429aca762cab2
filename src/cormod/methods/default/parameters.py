"""The parameters of the default method."""

from dataclasses import dataclass

from cormod.methods.contract import Method, check_thresholds


@dataclass(frozen=True, kw_only=True)
class Parameters(Method):
    measure: str = "auto"
    damping: str = "auto"
    replicates: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_thresholds(self.grid)
