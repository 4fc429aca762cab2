"""Every constant of the default method. An ablation is a `dataclasses.replace` of one."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Tuning:
    # Damping
    rank_gain: float = 1.25
    """Ranks replace the values if that multiplies the squared correlations by more than this."""
    heaviest_sample: float = 8
    """A sample with more than so many times the usual variance is scaled down to the usual."""
    knee: float = 0.55
    """Components above this share of the way down are damped to about its variance."""
    features_per_factor: float = 20
    """The knee lies no further down than there are features to support."""
    drop_noise: bool = True
    """With more samples than features, the network leaves out components that noise explains."""

    # The search
    degree: float = 50
    """The network's mean degree."""
    densest: float = 0.5
    """No network of a small table is denser than this."""
    power: float = 3
    """An edge weighs the margin of its z-score over half the threshold's, to this power."""
    tightest_edge: float = 0.98
    hopeless: float = -3.5
    """A candidate with no more evidence is unresolved, as is a feature with no edge."""
    left_over: float = 0.1
    """If this share of the features is unresolved, they get a network of their own."""
    fine_degree: float = 20
    """Its mean degree."""

    # Membership
    reassign: bool = True
    background: float = 0.1
    """The share of the features that counts as background besides those that have no module."""
    caution: float = 1.2
    """How many times likelier than background a feature's module must be."""
    tolerance: float = 3
    """How many times its members' variance a module allows a weak member; inf allows any."""
    least_membership: float = 0.2
    same_eigengene: float = 0.97
    """Modules are one if their factors, free of their members' noise, correlate more."""

    # The test
    fdr: float = 0.02
    first: float = 5
    """A table needs one module with so much evidence, since null tables are only approximate."""
    null_features: int = 6000
    """Over all null tables, of which there are from one to `most_nulls`."""
    most_nulls: int = 12
    band_ratio: float = 2.5
    """The variances in a band of components differ by less than this factor."""
    band_width: int = 3
    winsorise: float = 4
    """In standard deviations of a whitened profile."""
    one_sample: float = 0.9
    """A group with more of its variance in one sample is no module."""
    tyler_steps: int = 3
    selection: float = 0.45
    """A share q of uniform directions can be picked that gains about ln(this / q) for each."""
    least_cost: float = 1.35
    """The least that picking a member costs, however large the module."""
    tightest: float = 0.95
    """Copies of a feature count for no more than members that correlate so well."""
    clear: float = 5
    """Evidence that needs no null table, such as a submodule must have."""
    block_features: int = 1000
    """So many features are searched undamped, for groups that are dominant factors themselves."""
    same_block: float = 0.85
    """Such groups are one if their factors correlate more."""
    gap_groups: int = 20
    """So many of the largest groups may also show themselves by a gap around them."""
    gap_weight: float = 3
    """Puts a gap's binomial likelihood ratio on the scale of the other evidence."""

    # The other levels
    family: float = 0.6
    """Modules whose eigengenes correlate more, on average, seed one supermodule."""
    supermodules: int = 30
    rounds: int = 6
    pattern_samples: float = 22
    """Features choose among supermodules as on so many samples, which favours the large ones."""
    same_pattern: float = 0.8
    least_pattern: float = 0.4
    """The weakest correlation that a supermodule takes, unless the modules are looser still."""
    follows: float = 2
    """Its z-score, at the least."""
    beyond_noise: float = 2
    """In standard deviations above what independent features can reach."""
    inner_degree: float = 40
    """Of the network inside a module."""
    second: float = 0.3
    """The correlation that a second module needs, once the first is taken out."""
    second_error: float = 0.02
    """The chance that any feature of a table gets one wrongly."""
