"""Designed experiments, against R. The stored values come from r_traits.R."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import trait_tests

from cormod import InputError
from cormod.analysis.traits.columns import in_order
from cormod.analysis.traits.survival import kaplan_meier
from cormod.prepare import Design

STUDY = pd.read_csv(Path(__file__).with_name("r_study.tsv"), sep="\t")
IN_R = pd.read_csv(Path(__file__).with_name("r_traits.tsv"), sep="\t").set_index(["case", "trait"])
SUBJECTS = Design(pd.factorize(STUDY["subject"])[0])


def assert_as_in_r(table, case):
    expected = IN_R.loc[case]
    found = table.set_index("trait").loc[expected.index]
    np.testing.assert_allclose(found[["statistic", "p"]], expected[["statistic", "p"]], rtol=1e-5)


@pytest.fixture
def y():
    return np.random.default_rng(0).normal(size=48)


@pytest.mark.parametrize(
    "model",
    ["diet * sex + age", "diet * sex * arm", "age * sex", "diet + diet:sex", "poly(age, 2) + sex"],
)
def test_type_ii_tests(model):
    assert_as_in_r(trait_tests(STUDY["y"], STUDY, test=model).traits, model)


def test_pairs():
    two = STUDY[STUDY["visit"] != "v3"]
    table = trait_tests(two["y"], two[["visit"]], SUBJECTS.take(two.index)).traits
    assert_as_in_r(table, "paired")


@pytest.mark.parametrize("test", [None, "arm * visit"])
def test_repeated_measures(test):
    table = trait_tests(STUDY["y"], STUDY[["arm", "visit"]], SUBJECTS, test=test).traits
    assert_as_in_r(table, "repeated")
    assert table["n"].tolist() == [16, 48, 48]


def test_many_samples_of_a_subject_in_one_condition_count_once():
    rows = np.arange(48).repeat(5)
    values = STUDY["y"].to_numpy()[rows] + np.tile([-2, -1, 0, 1, 2], 48)
    table = trait_tests(values, STUDY.loc[rows, ["arm", "visit"]], SUBJECTS.take(rows)).traits
    assert_as_in_r(table, "repeated")


@pytest.mark.parametrize(("test", "case"), [(None, "cox"), ("age + diet", "cox + age + diet")])
def test_cox(test, case):
    table = trait_tests(STUDY["y"], STUDY, survival=["time", "event"], test=test).traits
    assert_as_in_r(table, case)
    assert table["hazard_ratio"][0] == pytest.approx(IN_R.loc[(case, "time"), "extra"])


def test_kaplan_meier():
    times, alive = kaplan_meier(STUDY["time"].to_numpy(), STUDY["event"].to_numpy() > 0)
    assert times[1:].tolist() == IN_R.loc["curve"].index.astype(int).tolist()
    np.testing.assert_allclose(alive[1:], IN_R.loc["curve", "statistic"])


def test_each_level_against_the_others():
    found = trait_tests(STUDY["y"], STUDY, test="diet + age").contrasts.set_index("level")
    expected = IN_R.loc["contrast"]
    np.testing.assert_allclose(found.loc[["x", "y"], ["p", "difference"]], expected[["p", "extra"]])
    assert (np.sign(found["effect"]) == np.sign(found["difference"])).all()


def test_adjusting_costs_its_degrees_of_freedom():
    adjusted = STUDY["y"] - STUDY.groupby("diet")["y"].transform("mean")
    ours = trait_tests(adjusted, STUDY[["diet", "age"]], adjust=["diet"]).traits
    whole = trait_tests(STUDY["y"], STUDY, test="age + diet").traits
    assert ours["trait"].tolist() == ["age"] and ours["p"][0] == pytest.approx(whole["p"][0])


def test_what_was_adjusted_away_is_not_tested(y):
    sheet = pd.DataFrame({"run": np.arange(48) // 12, "diet": np.repeat(["hf", "lf"], 24)})
    found = trait_tests(y, sheet, adjust=["run"])
    assert found.traits.empty and "confounded with run, which was adjusted" in found.notes[1]


def test_crossed_factors_are_fitted_together_even_in_inferred_groups(y):
    cell = np.arange(48) // 6
    sheet = pd.DataFrame({"co2": cell % 2, "n": cell // 2 % 2, "fe": cell // 4, "cell": cell})
    sheet = sheet.map("l{}".format).assign(rep=np.arange(48) % 6, batch=np.arange(48) % 3)
    auto = trait_tests(y, sheet, Design(cell, origin="inferred")).traits.set_index("trait")
    asked = trait_tests(y, sheet, test="co2 * n * fe + batch").traits.set_index("trait")
    terms = asked.index.drop("batch")
    np.testing.assert_allclose(auto.loc[terms, "p"], asked.loc[terms, "p"])
    assert "rep" not in auto.index and auto.loc["cell", "model"] == "cell + batch"


def test_inferred_copies_within_conditions_count_once(y):
    sheet = pd.DataFrame({"diet": np.repeat(["a", "b"], 24)})
    assert trait_tests(y, sheet, Design(np.arange(48) // 4, origin="inferred")).traits["n"][0] == 12


def test_the_direction_of_an_interaction(y):
    a, b = np.arange(48) % 2, np.arange(48) // 24
    table = trait_tests(y + 3 * a * b, pd.DataFrame({"a": a, "b": b})).traits
    assert table["contrast"][2] == "1 vs 0 × 1 vs 0" and table["effect"][2] > 0.4


@pytest.mark.parametrize("in_time", [False, True])
def test_a_time_course_with_a_shared_start(in_time):
    times = np.r_[0, [5, 20, 60, 120] * 2].repeat(3)
    sheet = pd.DataFrame({"arm": np.repeat(["none", *"CCCCNNNN"], 3), "time": times})
    values = np.random.default_rng(0).normal(size=27) + 5 * (sheet["arm"] == "N") * (times == 20)
    table = trait_tests(values, sheet, Design(np.arange(27), in_time)).traits.set_index("trait")
    assert table.loc["arm:time", "p"] < 0.01 and table["n"].min() >= 24


def test_ids_and_dates_are_not_traits(y):
    numbers = np.random.default_rng(1).permutation(48)
    sheet = pd.DataFrame(
        {
            "mouse": numbers + 7,
            "code": np.r_[np.nan, 1:48],
            "Sac_Date": numbers % 3,
            "born": pd.Timestamp("2020-01-01") + pd.to_timedelta(numbers % 4, "D"),
            "age": numbers + 20,
        }
    )
    assert trait_tests(y, sheet).traits["trait"].tolist() == ["age"]


@pytest.mark.parametrize(
    ("time", "event", "spelled"),
    [
        ("OS.time", "OS", (0, 1)),
        ("OS_MONTHS", "OS_STATUS", ("0:LIVING", "1:DECEASED")),
        ("futime", "fustat", (0, 1)),
        ("time", "status", (1, 2)),
        ("survival_days", "vital_status", ("Alive", "Dead")),
        ("pfs", "pfs_event", ("no", "yes")),
    ],
)
def test_plainly_named_survival(time, event, spelled):
    sheet = pd.DataFrame({event: np.take(spelled, STUDY["event"]), time: STUDY["time"]})
    table = trait_tests(STUDY["y"], sheet).traits
    assert table["trait"].tolist() == [time]
    assert_as_in_r(table.assign(trait="time"), "cox")


def test_a_censored_time_is_never_a_number(y):
    found = trait_tests(y, pd.DataFrame({"PFS.time": STUDY["time"]}))
    assert found.traits.empty and "censored" in found.notes[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"test": "deit"}, "Did you mean 'diet'"),
        ({"test": "diet + (1 | subject)"}, "subjects with --group"),
        ({"test": "y ~ diet"}, "right side"),
        ({"test": "print(age)"}, "cannot compute"),
        ({"test": "log(diet)"}, "positive numbers"),
        ({"survival": ["time"]}, "two columns"),
        ({"survival": ["time", "diet"]}, "1 for the event"),
    ],
)
def test_bad_requests(options, message, y):
    with pytest.raises(InputError, match=message):
        trait_tests(y, STUDY, **options)


def test_the_order_of_levels():
    assert in_order(["T0", "C120", "C5", "N5", "C20"]) == ("T0", "C5", "C20", "C120", "N5")
    assert in_order(["low", "high", "Control"]) == ("Control", "low", "high")
    assert in_order(["flu, day 4", "uninfected, day 0"])[0] == "uninfected, day 0"


@pytest.mark.parametrize("heading", ["CNSR", "os_censored", "alive"])
def test_a_column_that_marks_the_survivors(heading):
    sheet = pd.DataFrame({"time": STUDY["time"], heading: 1 - STUDY["event"]})
    assert_as_in_r(trait_tests(STUDY["y"], sheet, survival=["time", heading]).traits, "cox")


def test_the_two_times_of_the_gdc():
    dead, time = STUDY["event"] > 0, STUDY["time"]
    sheet = {"days_to_death": time.where(dead), "days_to_last_follow_up": time.mask(dead)}
    sheet["vital_status"] = np.where(dead, "Dead", "Alive")
    assert_as_in_r(trait_tests(STUDY["y"], pd.DataFrame(sheet)).traits.assign(trait="time"), "cox")


def test_measurements_that_are_named_after_survival(y):
    sheet = pd.DataFrame({"Survival rate": y[::-1], "follow-up BMI": y**2})
    assert trait_tests(y, sheet).traits["test"].tolist() == ["correlation"] * 2


def test_a_lost_cell_and_an_uneven_batch_stay_in_the_model(y):
    lost = pd.DataFrame({"g": np.repeat(list("aab"), 16), "t": np.repeat(list("xyx"), 16)})
    uneven = pd.DataFrame(
        {"t": np.arange(48) // 24, "batch": np.repeat([0, 1, 0, 1], [20, 4, 4, 20])}
    )
    assert trait_tests(y, lost).traits["model"].tolist() == ["g * t"] * 2
    assert trait_tests(y, uneven).traits["model"][0] == "t + batch"


def test_an_age_that_repeats_within_subjects_is_a_number(y):
    sheet = STUDY[["visit"]].assign(age=SUBJECTS.blocks + 30)
    assert trait_tests(y, sheet, SUBJECTS).traits["test"][1] == "correlation, group means"


HEADINGS = ["time", "OS", "OS.time", "status", "date", "batch", "days_to_death", "arm", "dose", "x"]
COLUMNS = [
    [np.nan] * 12,
    [None] * 12,
    [1.0] * 12,
    [0, 1] * 6,
    [0, 0, 1, np.nan] * 3,
    [1, 2, 3] * 4,
    list("aabbcc") * 2,
    ["a"] * 11 + ["b"],
    [1e12 + i**2 for i in range(12)],
]


@settings(derandomize=True, deadline=None, max_examples=200, database=None)
@given(
    st.dictionaries(st.sampled_from(HEADINGS), st.sampled_from(COLUMNS), min_size=1, max_size=4),
    st.sampled_from([1, 2, 3]),
    st.booleans(),
)
def test_any_sheet_gives_probabilities_or_reasons(columns, size, in_time):
    values = np.random.default_rng(0).normal(size=(12, 2))
    found = trait_tests(values, pd.DataFrame(columns), Design(np.arange(12) // size, in_time))
    assert found.traits["p"].between(0, 1).all() and found.contrasts["p"].between(0, 1).all()
    assert len(found.traits) or found.notes
