"""The default method: modules of damped correlations, each tested against chance."""

from cormod.core.arrays import Floats
from cormod.methods.contract import Modules
from cormod.methods.default import correlations
from cormod.methods.default.parameters import Parameters
from cormod.prepare.design import Design


class Default(Parameters):
    def find(self, values: Floats, design: Design) -> Modules:
        return correlations.find(self, values, design)
