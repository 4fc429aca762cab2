import pytest
from support import planted

import cormod
from cormod.methods import wording
from cormod.methods.published import SELECTORS, selector
from cormod.report.methods import REFERENCES, methods

FRAME = planted(40, (20, 15), 150, 0.8)[0]
DEFAULT_STEPS = ("were damped", "most likely follows", "chance modules", "Supermodules")


def paragraph(**options):
    return methods(cormod.find_modules(FRAME, no_report=True, **options))


def test_the_default_methods_steps_come_in_their_order():
    text, references = paragraph()
    places = [text.index(step) for step in DEFAULT_STEPS]
    assert places == sorted(places)
    assert any(reference.startswith("Benjamini") for reference in references)


@pytest.mark.parametrize(
    "options",
    [
        {"at": 0.6, "measure": "dcor"},
        {"select": "cv"},
        {"select": "ebic", "network": "glasso"},
        {"select": "scale-free", "network": "soft"},
    ],
)
def test_other_methods_claim_none_of_them_and_give_no_advice(options):
    text = paragraph(**options)[0]
    assert not any(step in text for step in DEFAULT_STEPS)
    assert "--" not in text and ("at" in options) == ("either sign" not in text)


def test_without_damping_nothing_is_said_to_be_damped():
    text = paragraph(damping="none")[0]
    assert "most likely follows" in text and "were damped" not in text


def test_every_cited_work_has_its_reference():
    parts = [*wording.DETECTORS.values(), *(selector(name).criterion for name in SELECTORS)]
    assert {work for _, *works in parts for work in works} <= set(REFERENCES)
