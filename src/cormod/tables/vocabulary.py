"""Headings and ids that mean the same thing across the field."""

import re

_FEATURE = (
    r"genes?|probes?(set)?|probesets|transcripts?|tx|tracking|target|isoform|exon|locus(tag|link)?"
    r"|orf|otus?|asvs?|taxon|taxa|features?|(majority)?proteins?(groups?)?|peptides?|metabolites?"
    r"|compounds?|lipids?|analytes?|mirnas?|cpgs?|peaks?|ensembl(gene|transcript)?|entrez(gene)?"
    r"|refseq|uniprot|unigene|genbank|(hgnc|mgi|external)(gene)?|symbols?|idref|variable|ticker"
    r"|assay|olink|clade|precursor|biochemical|representativesequence"
)
_SAMPLE = (
    r"(bio)?samples?|subjects?|patients?|participants?|individuals?|donors?|specimens?|animals?"
    r"|mouse|mice|cells?(line|barcode)?|barcodes?|library|observations?|run|(raw)?file|mixture"
    r"|date(time)?|days?|weeks?|months?|years?|time(point|stamp)?"
)
_NAMED = r"(ids?|names?|symbols?|accessions?|numbers?|no|identifiers?)?"
_GENE_DETAIL = (
    r"chr|chrom(osome)?(name)?|seqnames?|contig|scaffold|strand|cyto(band|genetic)\w*|pos(ition)?"
    r"|(gene|tx|transcript|chrom)?(start|end|stop)(pos|position|bp)?|(gene)?description"
    r"|(gene|transcript|exon|effective|eff)?(length|len)(bp|kb)?|width|(gene|transcript)?biotype"
    r"|genetype|(percent(age)?)?(gene)?gc(content|percent)?|taxonomy(id|lvl)?|taxid|(consensus)?lineage"
    r"|proteomeid|mz|rowmz|rt(min)?|(row)?retentiontime(min)?|molweight(kda)?|gweight"
)
_TRAIT = (
    r"batch|group|class|label|condition|treatment|genotype|phenotype|tissue|sex|gender|age|bmi"
    r"|rep(licate)?|plate|lane|rin|dose|status|diagnosis|pvalue|correlation|rmse"
)

FEATURE_HEADING = re.compile(rf"({_FEATURE})(stable)?{_NAMED}(version)?")
SAMPLE_HEADING = re.compile(rf"({_SAMPLE}){_NAMED}")
PLAIN_ID_HEADING = re.compile(rf"(row)?{_NAMED}|index|unnamed0|indexlevel0")
ROW_NUMBER = re.compile(r"|x|1|row|no|nr|index|unnamed0\d?")
TWO_SIDED = re.compile(r"description|target|pos(ition)?|start|end|stop|lineage|compounds?")
FEATURE_DETAIL = re.compile(rf"{FEATURE_HEADING.pattern}|{_GENE_DETAIL}")
FEATURE_ANNOTATION = re.compile(rf"{FEATURE_DETAIL.pattern}|id|name|notes?|comments?|remarks?")
SAMPLE_ANNOTATION = re.compile(rf"{SAMPLE_HEADING.pattern}|{_TRAIT}|notes?|comments?|remarks?")

ARRAY_PROBE = re.compile(r"\S+_(at|st)$|ILMN_\d|A_\d+_P\d")
FEATURE_ID = re.compile(
    ARRAY_PROBE.pattern + r"|ENS[A-Z]{0,4}[GTP]\d{11}|AT[1-5CM]G\d{5}|cg\d{8}|[NX][MRP]_\d"
    r"|FBgn\d|WBGene\d|Y[A-P][LR]\d{3}[WC]|(LOC_)?Os\d\dg\d|Zm\d{5}[de]|Solyc\d|Glyma\.|TraesCS"
    r"|MSTRG\.|XLOC_|TRINITY_|[a-z]{3}-(miR|mir|let)-|HMDB\d|[OPQ]\d[A-Z\d]{3}\d$|\w+_RS\d{5}$"
    r"|[ACGT]{50}|[dk]__|.*;__$|(?i:gene|probe|feature|protein|z?otu|asv|roi)[ _.-]?\d+$"
)
SAMPLE_ID = re.compile(
    r"GSM\d|[SED]R[RXS]\d{5}|SAM(N|EA|D)\d|TCGA[-.]|GTEX[-.]|[ACGT]{14,}-\d|.*\.(bam|CEL)"
    r"|\d{4}-\d\d-\d\d|(?i:sample|sub(ject)?|patient|donor)[ _.-]?\d|.*[ _.-](?i:rep)[ _.-]?\d+$"
)
# Genes that any human or mouse table of gene symbols is likely to hold.
COMMON_SYMBOL = re.compile(
    r"(ACTB|GAPDH|TP53|B2M|MYC|EGFR|A1BG|A2M|(RP[LS]|ZNF|ZFP|CCL|CXCL|IL|CD)\d+A?|SLC\d+A\d+)$",
    re.IGNORECASE,
)
SAMPLE_TYPE = re.compile(r"(sample|file)type")
DECOY_ID = re.compile(r"(REV__|CON__|rev_|contam_|DECOY_|UNMAPPED|UNINTEGRATED|UNGROUPED).*")
DECOY_FLAG = re.compile(r"reverse|(is)?decoy|(potential|is)?contaminant|assaytype|codeclass")
DECOY_MARK = re.compile(r"(?i)\+|true|.*(ctrl|control)|positive|negative")
# Units, files and ids of mass spectrometry, which writes zero for what it did not measure.
SPECTRA = re.compile(
    r"(?i)lfq|ibaq|intensit|peak.?area|quantity|\.(raw|mzx?ml|wiff)\b"
    r"|^(\w+\.)?(majority.)?(protein|peptide|metabolite|compound|lipid)"
)
# The rows that HTSeq and STAR add to their counts, and a spreadsheet's bottom line.
TALLY_ROW = re.compile(
    r"(__)?(no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique)"
    r"|N_(unmapped|multimapping|noFeature|ambiguous)|(Grand )?(Totals?|total|TOTAL)"
    r"|Sum|Mean|Average|Median"
)
# What Excel makes of MARCH1, SEPT2 and 2310009E13.
MANGLED_ID = re.compile(
    r"\d\d?[-. ]+(Feb|Mar|Mrz|Apr|Sep|Oct|Okt|Nov|Dec|Dez)|(Feb|Mar|Apr|Sep|Oct|Nov|Dec)-\d\d"
    r"|\d{4}-\d\d-\d\d|\d\d?/\d\d?/\d{2,4}|\d[.,]\d+[Ee]\+\d+"
)


# The best for correlating come first.
_UNITS = [
    "(max )?lfq",
    "npx",
    "ratio [hm] l normalized",
    "avg beta",
    "corrected",
    "intensit(y|ies)",
    "area",
]
_COUNTS = len(_UNITS)
_UNITS += [
    "(read)?counts?|reads|num$",
    "tpm",
    "fpkm",
    "rpkm",
    "cpm",
    "quantity",
    "abundances?",
    "(avg )?signal",
    "ibaq|baq",
]
_UNIT = re.compile("|".join(rf"\b(?P<u{rank}>{unit})\b" for rank, unit in enumerate(_UNITS)))
_STATISTIC = re.compile(
    r"\b(totals?|sum|means?|ave(rage)?|avg|median|sd|std(ev|err)?|sem?|cv|var(iance)?|ratio|stat"
    r"|(log)?(fc|fold(change)?)|lfc\w*|[pq] ?(val(ue)?|adj)|fdr|score|length|coverage|conf"
    r"|max(imum)?|minimum|range)\b"
)
_OTHER_QUANTITY = re.compile(r"\b(norm(ali[sz]ed)?|scaled|raw|height|peptides|frac)\b")


def words_of(heading: str) -> str:
    """In lower case, with spaces for numbers, for punctuation and inside camelCase."""
    return re.sub(r"[^A-Za-z]+|(?<=[a-z])(?=[A-Z])", " ", heading).lower()


def unit_of(heading: str) -> tuple[int, ...]:
    """The ranks of the units that a heading names."""
    return tuple(sorted(int(str(unit.lastgroup)[1:]) for unit in _UNIT.finditer(words_of(heading))))


def is_statistic(heading: str) -> bool:
    return bool(_STATISTIC.search(_UNIT.sub("", words_of(heading))))


def quantity_words(heading: str) -> set[str]:
    """The words of a heading that say what was measured or computed."""
    text = words_of(heading)
    return {m[0] for each in (_UNIT, _STATISTIC, _OTHER_QUANTITY) for m in each.finditer(text)}


def preference(heading: str) -> tuple[bool, int, bool, int]:
    """Sorts quantities: by unit, raw for counts and else normalised, the plainest first."""
    unit = (*unit_of(heading), len(_UNITS))[0]
    normalised = "normali" in heading.lower()
    raw = unit in (_COUNTS, len(_UNITS))
    return is_statistic(heading), unit, normalised == raw, len(heading)


def means(pattern: re.Pattern[str], heading: str) -> bool:
    """Whether a heading is one of these words, whatever its case, punctuation and `PG.` prefix."""
    return bool(pattern.fullmatch(re.sub(r"^(R|PG)\.|[\W_]+", "", heading).lower()))


def side_of(heading: str) -> str:
    """Where the features are if the rows' ids have this heading; empty if it does not say."""
    if means(FEATURE_HEADING, heading):
        return "rows"
    return "columns" if means(SAMPLE_HEADING, heading) else ""


def is_trait(heading: str) -> bool:
    """Whether a heading is that of a common trait of samples, or of a tally."""
    return means(SAMPLE_ANNOTATION, heading) or bool(TALLY_ROW.fullmatch(heading))


def heads_ids(heading: str) -> bool:
    """Whether a heading announces a column of ids."""
    return bool(side_of(heading)) or means(PLAIN_ID_HEADING, heading)


def shape_of(name: str) -> str:
    """What the names of a series share: `F2_14` and `F2_357` both give `F0_0`."""
    return re.sub(r"\d+", "0", name)
