"""The data that the page's script draws, cut to a budget so that the page stays small."""

import json
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from cormod.analysis.naming import descriptions, spellings
from cormod.core.arrays import Floats, Ints
from cormod.core.errors import InputError
from cormod.prepare.scores import evenly
from cormod.report import figures as drawn
from cormod.report.figures import Figures
from cormod.results.text import plain

MAX_BYTES = 8_000_000
_LONGEST_TEXT = 120
_SETS, _CURVE_POINTS, _NEIGHBOURS = 8, 150, 5


def _short(texts: Any) -> list[str]:
    cut = _LONGEST_TEXT
    return [text if len(text) <= cut else text[: cut - 1] + "…" for text in map(str, texts)]


def _numbers(values: Any, digits: int = 3) -> list[Any]:
    """Rounded to significant digits, which JSON then spells in few characters."""
    values = np.asarray(values)
    if values.dtype.kind != "f":
        return values.tolist()
    finite = np.isfinite(values)
    values = np.where(finite & (np.abs(values) > 1e-300), values, 0).astype(float)
    scale = 10.0 ** (digits - 1 - np.floor(np.log10(np.abs(values) + (values == 0))))
    return np.ma.masked_array(np.round(values * scale) / scale, ~finite).tolist()


def _letters(values: Floats, limit: float) -> list[str]:
    """Each row as text, a character a value, from '?' for −limit up to '}' for +limit."""
    codes = (values.clip(-limit, limit) * (31 / limit)).round() + 94
    return [row.tobytes().decode() for row in codes.astype(np.uint8)]


def _columns(table: pd.DataFrame) -> dict[str, list[Any]]:
    return {
        str(name): _numbers(column) if column.dtype.kind in "biuf" else _short(column)
        for name, column in table.items()
    }


def _samples(figures: Figures, most: int) -> tuple[Ints, dict[str, list[Any]]]:
    checks = figures.result.sample_checks
    flagged = checks[checks["outlier"] | (checks["duplicate_of"] != "")]
    worst = flagged.nlargest(most // 5, "outlier_score").index.to_numpy(int)
    shown = np.union1d(evenly(len(checks), most), worst)
    return shown, _columns(checks.iloc[shown].drop(columns="block"))


def _listed(figures: Figures, budget: float) -> tuple[list[Ints], Ints]:
    """Each module's members in the page; and those in turn, then features without a module."""
    most, hubs = int(60_000 * budget), figures.hubs[: int(2000 * budget)]
    fits = sum(map(len, hubs)) <= most
    listed = [rows if fits else rows[: most // len(hubs)] for rows in hubs]
    return listed, np.concatenate([*listed, np.flatnonzero(figures.labels == 0)])[:most]


def _features(figures: Figures, rows: Ints) -> dict[str, list[Any]]:
    modules = figures.result.modules
    ids, names = modules["feature"].to_numpy()[rows], figures.names[rows]
    about = descriptions(modules[figures.result.summary["annotations"]])
    ours = modules.drop(columns=["sign", *figures.result.summary["annotations"]]).iloc[rows]
    return _columns(ours.assign(name=np.where(names == ids, "", names), about=about.iloc[rows]))


def _aliases(figures: Figures, rows: Ints) -> list[str]:
    """Each feature's ids besides the two that the page shows, between tabs."""
    table = figures.result.modules.iloc[rows]
    ways = spellings(pd.Index(table["feature"]), table[figures.result.summary["annotations"]])
    return [
        "\t".join(_short(sorted(set(others) - {"", name, id_})))
        for name, id_, *others in zip(figures.names[rows], *ways.values(), strict=True)
    ]


def _neighbours(figures: Figures, rows: Ints, most: int) -> list[list[int]]:
    """Each feature's strongest edges, as the other end's place in `rows` and 100 r, in turn."""
    links, place = figures.result.links, np.full(len(figures.labels), -1)
    place[rows] = np.arange(len(rows))
    ends = place[links[["source", "target"]].to_numpy(int)]
    inside = (ends >= 0).all(axis=1)
    ends, r = ends[inside], np.repeat(links["correlation"].to_numpy(float)[inside], 2)
    own, other = ends.ravel(), ends[:, ::-1].ravel()
    order = np.lexsort((-np.abs(r), own))
    pairs = np.column_stack([other, np.nan_to_num(100 * r).round().astype(int)])[order]
    groups = np.split(pairs, np.searchsorted(own[order], np.arange(1, len(rows))))
    return [group[:most].ravel().tolist() for group in groups]


def _genes(figures: Figures, shown: Ints, budget: float) -> dict[str, Any]:
    """What a search tells of each feature. Long tables get fewer neighbours, and no profiles."""
    rows, profiles = _listed(figures, budget)[1], None
    if len(rows) * len(shown) <= 3_000_000 * budget and not figures.result.single_cells:
        analysed = figures.profile_rows[rows]
        values = figures.result.profiles.iloc[analysed][figures.samples[shown]].to_numpy()
        letters = _letters(values * np.sqrt(len(figures.samples) - 1), 3)
        profiles = [text if row >= 0 else "" for text, row in zip(letters, analysed, strict=True)]
    most = min(_NEIGHBOURS, int(150_000 * budget) // len(rows))
    neighbours = _neighbours(figures, rows, most)
    return {"aliases": _aliases(figures, rows), "neighbours": neighbours, "profiles": profiles}


def _curves(figures: Figures, module: int, name: str) -> dict[str, Any]:
    lines = []
    for curve in figures.survival(module, name):
        some = evenly(len(curve["x"]), _CURVE_POINTS)
        censored = np.flatnonzero(np.isin(some, curve["censored"])).tolist()
        points = {axis: _numbers(curve[axis][some]) for axis in "xy"}
        lines.append({"name": curve["name"], "censored": censored, **points})
    return {"lines": lines, "text": figures.test_text(module, name)}


def _traits(figures: Figures, listed: list[Ints], shown: Ints, most: int) -> dict[str, Any] | None:
    tests = figures.traits
    if not tests:
        return None
    kept = np.sort(np.argsort(tests["p"].min(axis=0), kind="stable")[:most])
    rows, columns = figures.heat_map().values()
    members = figures.profile_rows[np.concatenate(listed)]
    about = []
    for column in kept:
        name = tests["trait"][column]
        view = figures.trait_values(name)
        effects = np.zeros(len(members))
        with suppress(InputError):  # A saved result may hold a test that is no longer made.
            effects = figures.result.feature_associations(name).to_numpy()[members]
        about.append(
            {
                "name": _short([name])[0],
                "test": tests["test"][column],
                "contrast": _short([tests["contrast"][column]])[0],
                "label": _short([view["label"]])[0],
                "values": _numbers(view["values"][shown], 6),
                "levels": _short(view["levels"]),
                "series": view["series"][shown].tolist(),
                "seriesNames": _short(view["series_names"]),
                "places": _numbers(view["places"][shown], 5),
                "means": [
                    {"x": each["x"].tolist(), "y": each["y"][: len(listed)].round(2).tolist()}
                    for each in figures.group_means(view)
                ],
                "curves": [_curves(figures, module + 1, name) for module in range(len(listed))]
                if tests["test"][column].startswith("cox")
                else None,
                "members": _letters(2 * np.abs(effects)[None] - 1, 1)[0],
                **{
                    key: _numbers(tests[key][: len(listed), column])
                    for key in ("effect", "p", "fdr", "n")
                },
            }
        )
    columns = np.flatnonzero(np.isin(kept, columns))
    return {"list": about, "rows": rows[rows < len(listed)].tolist(), "columns": columns.tolist()}


def _enrichment(figures: Figures, modules: int) -> dict[str, list[Any]] | None:
    table = figures.result.enrichment
    if table is None:
        return None
    hits = table[(table["features"] != "") & (table["module"] <= modules)]
    hits = hits.drop_duplicates(["module", "set"]).groupby("module").head(_SETS)
    names = dict(zip(figures.result.modules["feature"], figures.names, strict=True))
    genes = [", ".join(names.get(id_, id_) for id_ in ids.split(", ")) for ids in hits["features"]]
    return _columns(hits.assign(features=genes))


def _groups(figures: Figures, modules: int) -> dict[str, Any] | None:
    """For single cells, the modules' mean scores by cell type or the like."""
    if not figures.result.single_cells or (name := figures.grouping) is None:
        return None
    rows, means = figures.level_means(name, 2 * drawn.HEAT_MODULES)
    rows, levels = rows[rows < modules], _short(figures.column(name)[1])
    return {"name": name, "levels": levels, "rows": rows.tolist(), "means": _numbers(means[rows])}


def _level(figures: Figures, shown: Ints, budget: float) -> dict[str, Any]:
    """At a budget of 1, an ordinary study is shown whole."""
    result, (listed, features) = figures.result, _listed(figures, budget)
    hubs = figures.hubs[: len(listed)]
    eigengenes = figures.eigengenes[shown, : len(hubs)].T * np.sqrt(len(figures.samples) - 1)
    pages = [
        {
            "listed": len(rows),
            "eigengene": (eigengenes[index] * 100).round().astype(int).tolist(),
            "profile": []
            if result.single_cells
            else _letters(figures.profile(index + 1, shown), 3),
            **{
                name: (
                    values.astype(float).round(2) if values.dtype.kind == "f" else values
                ).tolist()
                for name, values in figures.network(index + 1).items()
            },
        }
        for index, rows in enumerate(listed)
    ]
    discs = figures.module_map() if hubs else {}
    return {
        "noun": result.summary["level"],
        "mark": result.prefix,
        "totals": {key: result.summary[f"n_{key}"] for key in ("modules", "features")},
        "map": {name: _numbers(values, 4) for name, values in discs.items()},
        "modules": _columns(result.module_summary.iloc[: len(hubs)]),
        "pages": pages,
        "features": _features(figures, features),
        "traits": _traits(figures, listed, shown, int(60 * budget) + 1),
        "groups": _groups(figures, len(hubs)),
        "enrichment": _enrichment(figures, len(hubs)),
    }


def _data(levels: list[Figures], budget: float) -> dict[str, Any]:
    figures, colours = levels[-1], {"positive": drawn.POSITIVE, "negative": drawn.NEGATIVE}
    shown, samples = _samples(figures, int((3000 if figures.result.single_cells else 600) * budget))
    levels = [level for level in levels if level.hubs]
    return {
        "colours": {"palette": drawn.PALETTE, **colours},
        "inTime": figures.result.summary["options"]["time_series"],
        "places": figures.places if figures.result.single_cells else None,
        "selection": plain(figures.selection()),
        "samples": samples,
        "allSamples": len(figures.samples),
        "levels": [_level(level, shown, budget) for level in levels],
        "genes": _genes(levels[-1], shown, budget) if levels else None,
    }


def _json(data: dict[str, Any]) -> str:
    return json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", r"\u003c")


def payload(levels: list[Figures]) -> str:
    """JSON that is safe inside a script element. The result's own level comes last."""
    for budget in 0.5 ** np.arange(5):
        data = _data(levels, budget)
        text = _json(data)
        if len(text) > MAX_BYTES and data["genes"] and data["genes"].pop("profiles"):
            text = _json(data)  # Better to lose the profiles than half of the features.
        if len(text) <= MAX_BYTES:
            break
    return text
