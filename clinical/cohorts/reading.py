"""From files to a cohort: recognise the layout, decode the columns, and join or stack the files."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from pathlib import Path

import numpy as np

from clinical.cohorts.cohort import NeedsMapping, Patients
from clinical.cohorts.decoding import score
from clinical.cohorts.layout import Layout, Rule, Source, Values, first_known, squeeze
from clinical.cohorts.mapping import OTHER_UNITS, PLAIN, ColumnMapping, MappedColumn
from clinical.cohorts.public import DUKE, GBSG, METABRIC, POSITIVE_FROM_FMOL, ROTTERDAM
from clinical.cohorts.seer import SEER
from clinical.details import DETAILS, VARIABLES
from formats.errors import InputError
from formats.tables import Column, Table, read_table

_LAYOUTS = (SEER, DUKE, METABRIC, ROTTERDAM, GBSG, PLAIN)


def read_cohort(
    *paths: Path | str, mapping: ColumnMapping | None = None, scores: Sequence[str] = ()
) -> Patients:
    """Read one or more tables. ``scores`` names further numeric columns to keep under those names.

    Files with different variables are joined on the patient's identifier; others are stacked.
    """
    parts: list[Patients] = []
    for path in map(Path, paths):
        part = _read_one(path, mapping, scores)
        for index, earlier in enumerate(parts):
            if earlier.source == part.source and not earlier.values.keys() & part.values.keys():
                parts[index] = _join(earlier, part)
                break
        else:
            parts.append(part)
    cohort = _stack(parts)
    for key, mapped in (mapping.columns if mapping else {}).items():
        if key in DETAILS and key not in cohort.values:
            raise InputError(f"The table has no column “{mapped.column}”. Correct the mapping's {key}.")
    if absent := [name for name in scores if name not in cohort.values]:
        raise InputError(f"The table has no column “{absent[0]}”. Correct the list of indicators.")
    return cohort


def open_table(path: Path, layouts: Sequence[Layout] = _LAYOUTS) -> Table:
    return read_table(path, lambda name: any(layout.knows(name) for layout in layouts))


def draft_mapping(table: Table) -> ColumnMapping:
    """A mapping of the columns whose names are plain, for the user to complete."""
    columns = {}
    for rule in PLAIN.rules:
        unit = next((unit for (_, unit), names in OTHER_UNITS.items() if names == rule.names), None)
        # Of “ER” and “ER %” the shorter name comes last, and stays.
        for column in sorted(rule.columns(table), key=lambda column: -len(column.name)):
            columns[rule.key] = MappedColumn(column.name, unit or next(iter(VARIABLES[rule.key].units), None))
    identifier = _id_column(table, PLAIN)
    return ColumnMapping(columns, identifier.name if identifier else None)


def _id_column(table: Table, layout: Layout) -> Column | None:
    named = [column for column in table.columns if re.fullmatch(layout.id_names, squeeze(column.name))]
    return max(named, key=lambda column: len(squeeze(column.name)), default=None)


def _read_one(path: Path, mapping: ColumnMapping | None, scores: Sequence[str]) -> Patients:
    layouts = (mapping.layout(),) if mapping else _LAYOUTS
    table = open_table(path, layouts)
    layout = next(layout for layout in layouts if layout.fits(table))
    table = layout.prepare(table)
    rules = (*layout.rules, *(Rule.named(name, name, score()) for name in scores))
    values, notes = _decode(table, rules, layout.by_era)
    if not values or not len(table.row_numbers):
        raise NeedsMapping(f"No patient's details were recognised in {path.name}.")
    if layout is PLAIN:
        unused = [
            c.name for c in table.columns if c.name and not layout.knows(c.name) and c.name not in scores
        ]
        notes += [f"Columns not read: {', '.join(unused[:20])}. A mapping can name them."] if unused else []
    values = {key: column for key, column in layout.finish(values).items() if not key.startswith("_")}
    _check_size_unit(path, values)
    _check_assays(path, values)
    identifier = _id_column(table, layout) or Column("", ("",), np.zeros_like(table.row_numbers))
    ids, named = identifier.cells(), identifier.where(_is_identifier)
    # A program that took the identifiers for numbers writes 17 as 17.0.
    alike = tuple(f"{layout.source.key}/{label.removesuffix('.0')}" for label in identifier.labels)
    identities = np.where(named, replace(identifier, labels=alike).cells(), "")
    ids[~named] = [f"row {number}" for number in table.row_numbers[~named].tolist()]
    # A line of units or a footnote has neither an identifier nor one readable value.
    is_patient = named | np.any([np.isfinite(column) for column in values.values()], axis=0)
    if not is_patient.all():
        notes.append(
            f"Rows of {path.name} with no identifier and nothing readable were passed over: "
            f"{np.sum(~is_patient):,}, such as row {table.row_numbers[~is_patient][0]}."
        )
    if not is_patient.any():
        raise NeedsMapping(" ".join(notes))
    return Patients(layout.source, ids, identities, _repeats(identities), values, tuple(notes)).take(
        is_patient
    )


def _is_identifier(text: str) -> bool:
    return any(map(str.isalnum, text)) and text.casefold() not in ("na", "n/a") and text[0] not in "(["


def _decode(table: Table, rules: Sequence[Rule], by_era: bool) -> tuple[Values, list[str]]:
    values: Values = {}
    origin: dict[str, str] = {}
    notes = []
    for rule in rules:
        for column in sorted(rule.columns(table), key=lambda column: squeeze(column.name)):
            place = f"Column “{column.name}” of {table.file_name}"
            try:
                decoded = rule.decode(column)
            except InputError as error:
                raise InputError(f"{place}: {error}") from error
            unread = np.flatnonzero(np.isinf(decoded))
            if unread.size:
                example = column.labels[column.codes[unread[0]]][:40]
                notes.append(
                    f"{place}: {unread.size:,} not understood or not possible, "
                    f"such as “{example}” in row {table.row_numbers[unread[0]]}."
                )
                if not by_era and unread.size > max(4, np.isfinite(decoded).sum()):
                    raise NeedsMapping(notes[-1])
            if rule.key in values and not by_era and not np.array_equal(values[rule.key], decoded, True):
                raise NeedsMapping(f"{place} and column “{origin[rule.key]}” disagree.")
            values[rule.key] = first_known(values.get(rule.key, decoded), decoded)
            origin[rule.key] = column.name
    return values, notes


def _check_size_unit(path: Path, values: Values) -> None:
    sizes = values.get("tumor_mm", np.empty(0))
    sizes = sizes[np.isfinite(sizes)]
    if len(sizes) >= 20 and not 5 <= np.median(sizes) <= 100:
        raise NeedsMapping(
            f"The median tumor in {path.name} measures {np.median(sizes):.3g} mm, so the unit seems wrong."
        )


def _check_assays(path: Path, values: Values) -> None:
    """A clinic's table may share Rotterdam's column names, with 1 or an Allred score for positive."""
    levels = np.concatenate([values.get(key, np.empty(0)) for key in ("er_fmol", "pr_fmol")])
    highest = levels[np.isfinite(levels)].max(initial=0)
    # A few women of the cohort itself, who come with its columns of time, may well all be negative.
    if 0 < highest < POSITIVE_FROM_FMOL and (len(levels) >= 40 or "months" not in values):
        raise NeedsMapping(
            f"The receptors in {path.name} were taken for assay levels in fmol, but none is above "
            f"{highest:g}, so they seem to be codes."
        )


def _repeats(identities: np.ndarray) -> np.ndarray:
    first_row: dict[str, int] = {}
    firsts = np.fromiter(map(first_row.setdefault, identities, range(len(identities))), int)
    return (firsts != np.arange(len(identities))) & (identities != "")


def _join(left: Patients, right: Patients) -> Patients:
    """Add the columns of ``right``. A woman who stands in only one of the two is kept."""
    if not set(left.identities) & set(right.identities) - {""}:
        raise InputError(
            "The tables hold different columns, but share no patient identifier to join them on. "
            "Give each a column “Patient ID”."
        )
    row_of = {each: row for row, each in reversed(list(enumerate(right.identities))) if each}
    rows = np.array([row_of.get(each, -1) for each in left.identities])
    added = {key: np.where(rows >= 0, column[rows], np.nan) for key, column in right.values.items()}
    joined = replace(left, values=left.values | added, notes=left.notes + right.notes)
    alone = np.setdiff1d(np.arange(len(right)), rows)
    return _concatenate(joined, replace(right.take(alone), notes=()))


def _concatenate(first: Patients, second: Patients) -> Patients:
    keys = dict.fromkeys([*first.values, *second.values])
    return Patients(
        _both_sources(first.source, second.source),
        np.concatenate([first.ids, second.ids]),
        np.concatenate([first.identities, second.identities]),
        np.concatenate([first.repeated, second.repeated]),
        {key: np.concatenate([first.column(key), second.column(key)]) for key in keys},
        first.notes + second.notes,
    )


def _both_sources(first: Source, second: Source) -> Source:
    def both(field: str, joint: str) -> str:
        return joint.join(dict.fromkeys([getattr(first, field), getattr(second, field)]))

    credit, years, event = (both(field, "; ") for field in ("credit", "years", "event"))
    limits = tuple(dict.fromkeys(first.limits + second.limits))
    banded = {key: span for key, span in first.banded.items() if key in second.banded}
    return Source(both("key", "+"), both("name", " and "), credit, years, event, limits, banded)


def _stack(parts: Sequence[Patients]) -> Patients:
    cohort = reduce(_concatenate, parts)
    # Two clinics may both count from 1, so between files the age has to agree as well.
    ages, codes = np.unique(np.floor(cohort.column("age_years")), return_inverse=True)
    suffixes = np.array([f"/{age}" for age in ages], dtype=object)[codes]
    identities = np.where(cohort.identities == "", "", cohort.identities + suffixes)
    repeated = cohort.repeated | _repeats(identities) if len(parts) > 1 else cohort.repeated
    years = cohort.column("year")
    source = cohort.source
    if np.isfinite(years).mean() > 0.9:
        years = years[np.isfinite(years)]
        source = replace(source, years=f"{years.min():.0f} to {years.max():.0f}")
    return replace(cohort, source=source, identities=identities, repeated=repeated)
