"""An outcome in words, for the window and for paper. Nothing here is advice."""

from meshing.scan import other_side
from planner.case import Case
from planner.outcome import PUBLISHED_RATIOS, Outcome
from planner.plan import Plan
from planner.variations import MARGIN_MM, POSITION_MM
from simulate.operations.technique import MASTECTOMIES
from viewer.model.findings import Findings

MOST_LABEL_LETTERS = 60
SHARE_BASIS = (
    "In one study, 84 % of women were very satisfied when under 10 % was removed, and 37 % above it."
)
CONTOUR_BASIS = (
    "The hollow is how far skin sinks below the skin around it; "
    "the turned area is skin whose slope changes by over 15°."
)


def whole(value: float, signed: bool = False) -> str:
    rounded = round(value)
    return (f"{rounded:+}" if signed and rounded else str(rounded)).replace("-", "−")


def when(plan: Plan) -> str:
    months = f"{plan.months:g} month{'s' * (plan.months != 1)}"
    return (
        "just after surgery" if plan.months == 0 else f"at {months}"
    ) + ", with radiotherapy" * plan.radiotherapy


def removed(outcome: Outcome) -> str:
    """A mastectomy has no share: the skin flaps that stay would make it read as a part of the breast."""
    share = f", {outcome.excision.percent:.1f} %" * (outcome.plan.operation not in MASTECTOMIES)
    return f"{whole(outcome.excision.volume_ml)} mL{share}"


def added(outcome: Outcome) -> str:
    """Empty where nothing is."""
    added_ml = outcome.excision.added_ml
    kind = "an implant" if outcome.plan.operation == "implant" else "a flap"
    return f"{kind} of {whole(added_ml)} mL" if added_ml else ""


def matched(outcome: Outcome) -> str:
    """What a match does to the other breast."""
    operation = outcome.changes[other_side(outcome.case.side)].placement.excision
    return (
        f"reduced by {operation.volume_ml:.0f} mL to match"
        if operation.percent >= 3
        else "lifted and reshaped to match"
    )


def specimen_ratio(outcome: Outcome, with_sources: bool = False) -> str:
    """Empty where the outcome has none."""
    if (ratio := outcome.specimen_ratio) is None:
        return ""
    medians = (f"{value:g}" + f" ({study})" * with_sources for study, value in PUBLISHED_RATIOS.items())
    return (
        f"{ratio:.1f} times the sphere of tumor and margin; "
        f"published medians, with a 10 mm margin, are {' and '.join(medians)}"
    )


def keeps_contour(plan: Plan) -> bool:
    """Otherwise a hollow or a dent would be measured against a shape that is meant to go."""
    return plan.operation not in ("reduction", *MASTECTOMIES)


def symmetry_limit(plan: Plan) -> str:
    unseen = "a hollow" if keeps_contour(plan) else "a hollow or a scar"
    return f"Symmetry measures do not see {unseen}."


def range_basis(plan: Plan) -> str:
    if plan.operation != "lumpectomy":
        own = {"flap": ", and how much of the flap survives", "round-block": ""}
        return (
            "The range spans only healing and any radiotherapy"
            f"{own.get(plan.operation, ', and how far the rebuilt breast settles')}. "
            "The operation itself is not varied. It is no confidence interval."
        )
    cavity = " The open cavity runs from even shrinkage to sinking in depth." * (plan.closure == "open")
    return (
        f"The range moves the tumor by {POSITION_MM:g} mm and the margin by {MARGIN_MM:g} mm, "
        f"which is assumed, and spans the studies of healing.{cavity} It is no confidence interval, "
        "and is apart from the forest's error against the simulator."
    )


def source(case: Case) -> str:
    """Such as "Surface scan, upright · breast 412 mL · left and right not verified"."""
    kind = case.kind[0].upper() + case.kind[1:] + f", {case.breast.pose}" * (not case.generic)
    unverified = [] if case.side_verified else ["mirroring not verified"]
    return " · ".join([kind, f"breast {whole(case.breast.volume_ml)} mL", *unverified])


def figure(name: str, value: float) -> str:
    return whole(value, signed=name == "volume_change_ml")


def spread(findings: Findings, name: str) -> str:
    """Such as "4 to 9", over the milder, expected and stronger outcome."""
    values = sorted((getattr(measures, name) for measures in findings.range_measures), key=abs)
    return " to ".join(dict.fromkeys(figure(name, values[end]) for end in (0, -1)))


def for_patient(findings: Findings) -> str:
    outcome, plan = findings.outcome, findings.outcome.plan
    sentences = [_what_is_done(outcome)]
    if findings.range_measures:
        if keeps_contour(plan):
            sentences += [f"A hollow {spread(findings, 'hollow_mm')} mm deep may form."]
        if not plan.removes_nipple:
            sentences += [f"The nipple may move {spread(findings, 'nipple_shift_mm')} mm."]
    if len(outcome.changes) > 1:
        sentences += [
            f"Your {other_side(outcome.case.side)} breast would be operated on too: {matched(outcome)}."
        ]
    sentences += ["The pictures after surgery are an illustration."] * outcome.is_illustration
    return " ".join([*sentences, "Your own result may differ."])


def _what_is_done(outcome: Outcome) -> str:
    plan, breast = outcome.plan, f"{outcome.case.side} breast"
    goes = f"About {whole(outcome.excision.percent)} % of your {breast} would be removed"
    if plan.operation in MASTECTOMIES:
        goes = f"Your {breast} would be removed" + ", keeping the nipple" * (not plan.removes_nipple)
    then = {
        "lumpectomy": "",
        "round-block": ", with a ring of skin around the areola",
        "reduction": ", and the rest reshaped into a smaller breast",
        "flap": ", and the space filled with tissue from beside or below it",
        "mastectomy": ", and the chest closed flat",
        "implant": f", and {added(outcome)} put in its place",
    }
    return f"{goes}{', including the nipple' * plan.removes_nipple}{then[plan.operation]}."
