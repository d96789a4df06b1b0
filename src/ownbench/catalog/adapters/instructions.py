"""Open-ended benchmarks."""

from ownbench.catalog.rows import Made, Row, texts


def ifeval(row: Row) -> Made:
    # The hub gives every instruction every argument, most of them null.
    given = [{k: v for k, v in own.items() if v is not None} for own in row.listed("kwargs")]
    return {
        "id": row.cell("key"),
        "input": row.text("prompt"),
        "fields": {"instruction_id_list": row.listed("instruction_id_list"), "kwargs": given},
    }


def mt_bench(row: Row) -> Made:
    first, *later = texts(row.listed("turns"))
    *earlier, last = texts(row.listed("reference", None)) or [""]
    return {
        "id": row.cell("question_id"),
        "input": first,
        "follow_ups": later,
        "reference": last,
        "earlier_references": earlier,
        "subset": row.label("category"),
    }
