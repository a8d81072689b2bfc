#!/usr/bin/python3
# SPDX-License-Identifier: MIT
"""Read an export into pandas with every digit, and print each counter's total or peak.

    hwcpc export run.hwcpc -e 'MaliExtBus*By,MaliGPUActiveCy' | read_csv.py
"""
import sys
from typing import TextIO

import pandas as pd


def exact(cells: pd.Series) -> pd.Series:
    """Convert a column of text to numbers, with <NA> for an empty cell."""
    whole = cells.str.fullmatch(r"[0-9]*").all()
    convert, dtype = (int, "UInt64") if whole else (float, "Float64")
    return pd.Series([convert(cell) if cell else pd.NA for cell in cells], dtype=dtype)


def read_export(source: str | TextIO) -> pd.DataFrame:
    """Read the CSV of samples that hwcpc export writes.

    Left to itself, pandas makes floats of a column with an empty cell, which rounds counts above
    2^53, and its fast parser can change the last digit of a float.
    """
    text = pd.read_csv(source, dtype=str, na_filter=False)
    return pd.DataFrame(
        {name: cells if name == "flags" else exact(cells) for name, cells in text.items()}
    )


def main() -> None:
    frame = read_export(sys.argv[1] if len(sys.argv) > 1 else sys.stdin)
    for name, column in frame.drop(columns=["begin_ns", "end_ns", "flags"]).items():
        values = column.dropna()
        if values.empty:
            print(name, "has no values")
        elif column.dtype == "UInt64":
            # Python's integers do not wrap at 2^64, as pandas's sum would.
            print(name, "sum", sum(map(int, values)), "peak", int(values.max()))
        else:
            # The mean of ratios is not the ratio of the totals: hwcpc report gives that.
            print(name, "peak", float(values.max()))


if __name__ == "__main__":
    main()
