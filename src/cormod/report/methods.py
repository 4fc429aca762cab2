"""A methods paragraph from the run's record of its steps, with its references."""

from cormod.results.data import ResultData

# As cited in the text: in full.
REFERENCES = {
    "Benjamini and Hochberg 1995": "Benjamini Y, Hochberg Y (1995). Controlling the false "
    "discovery rate: a practical and powerful approach to multiple testing. J R Stat Soc B 57:289.",
    "Foygel and Drton 2010": "Foygel R, Drton M (2010). Extended Bayesian information criteria "
    "for Gaussian graphical models. Advances in Neural Information Processing Systems 23:604.",
    "Kuismin et al. 2022": "Kuismin M, Dodangeh F, Sillanpää MJ (2022). Gap-com: general model "
    "selection criterion for sparse undirected gene networks with nontrivial community structure. "
    "G3 12:jkab437.",
    "Langfelder and Horvath 2008": "Langfelder P, Horvath S (2008). WGCNA: an R package for "
    "weighted correlation network analysis. BMC Bioinformatics 9:559.",
    "Liu et al. 2010": "Liu H, Roeder K, Wasserman L (2010). Stability approach to regularization "
    "selection (StARS) for high dimensional graphical models. Advances in Neural Information "
    "Processing Systems 23:1432.",
    "Luo et al. 2007": "Luo F, Yang Y, Zhong J, et al. (2007). Constructing gene co-expression "
    "networks and predicting functions of unknown genes by random matrix theory. "
    "BMC Bioinformatics 8:299.",
    "Mestres et al. 2018": "Mestres AC, Bochkina N, Mayer C (2018). Selection of the "
    "regularization parameter in graphical models using network characteristics. "
    "J Comput Graph Stat 27:323.",
    "Neuman et al. 2022": "Neuman M, Jonsson V, Calatayud J, Rosvall M (2022). Cross-validation of "
    "correlation networks using modular structure. Applied Network Science 7:75.",
    "Neuman et al. 2025": "Neuman M, Smiljanić J, Rosvall M (2025). Reliable data clustering "
    "with Bayesian community detection. arXiv:2510.15013.",
    "Pons and Latapy 2005": "Pons P, Latapy M (2005). Computing communities in large networks "
    "using random walks. Computer and Information Sciences, ISCIS 2005, 284.",
    "Rosvall and Bergstrom 2008": "Rosvall M, Bergstrom CT (2008). Maps of random walks on complex "
    "networks reveal community structure. PNAS 105:1118.",
}


def methods(result: ResultData) -> tuple[str, list[str]]:
    """The paragraph, and the works that it cites."""
    summary = result.summary
    opening = (
        f"Modules were sought with cormod {summary['version']} (seed {summary['seed']}) among "
        f"{summary['n_analysed']:,} features in {len(result.eigengenes):,} samples."
    )
    cited = {work for step in summary["steps"] for work in step["cites"]}
    text = " ".join([opening, *(step["text"] for step in summary["steps"])])
    return text, [full for short, full in REFERENCES.items() if short in cited]
