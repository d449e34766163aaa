from formats.result_table import ResultTable, as_text


def test_the_terminal_gets_numbers_on_the_right_and_notes_below():
    table = ResultTable(
        "Errors", ["model", "mm"], [["forest", 12.5], ["none", -0.0001], ["own", None]], ["Note"]
    )
    assert as_text([table, ResultTable("Empty", ["model"])]).splitlines() == [
        "Errors",
        "  model       mm",
        "  forest  12.500",
        "  none     0.000",
        "  own",
        "  Note",
        "",
        "Empty",
    ]
