"""The functions through which a rule reads its `at`, as LLVM's text.

Once all are inlined into the loop over a row's cells, `at` is gone into registers.
"""

from collections.abc import Iterable

PLACE_AND_STEP = ("column", "row", "layer", "step")
PROVIDED = tuple(f"scree_{name}" for name in (*PLACE_AND_STEP, "address", "parameter", "draw", "first_draw"))

# What `at` points to. A stride counts the lines from one layer to the next, and a pitch the cells in a plane.
_AT = {
    "parameters": "ptr",
    "old": "ptr",
    "old_stride": "i64",
    "old_pitch": "i64",
    "read_only": "ptr",
    "read_only_stride": "i64",
    "read_only_pitch": "i64",
    "index": "i64",
    # Vectors convert these faster than 64 bits.
    "column": "i32",
    "row": "i32",
    "layer": "i32",
    "step": "i64",
    "key": "i64",
    "draws": "ptr",
}
AT_TYPE = "{" + ", ".join(_AT.values()) + "}"


def lines(parts: Iterable[str]) -> str:
    return "\n".join(parts)


def _load(*names: str) -> str:
    return lines(
        f"""%{name}.place = getelementptr {AT_TYPE}, ptr %at, i32 0, i32 {list(_AT).index(name)}
        %{name} = load {_AT[name]}, ptr %{name}.place"""
        for name in names
    )


def store_in_at(at: str, **values: str) -> str:
    return lines(
        f"""{at}.{name} = getelementptr {AT_TYPE}, ptr {at}, i32 0, i32 {list(_AT).index(name)}
        store {_AT[name]} {value}, ptr {at}.{name}"""
        for name, value in values.items()
    )


def _philox() -> str:
    """As scree_draw in lib/scree/stencil/philox.h."""
    rounds = lines(
        f"""%a.wide{n} = zext i32 %a{n} to i64
        %c.wide{n} = zext i32 %c{n} to i64
        %low{n} = mul i64 %a.wide{n}, {0xD2511F53}
        %high{n} = mul i64 %c.wide{n}, {0xCD9E8D57}
        %low.shifted{n} = lshr i64 %low{n}, 32
        %high.shifted{n} = lshr i64 %high{n}, 32
        %low.top{n} = trunc i64 %low.shifted{n} to i32
        %high.top{n} = trunc i64 %high.shifted{n} to i32
        %a.mixed{n} = xor i32 %high.top{n}, %b{n}
        %c.mixed{n} = xor i32 %low.top{n}, %d{n}
        %a{n + 1} = xor i32 %a.mixed{n}, %first{n}
        %b{n + 1} = trunc i64 %high{n} to i32
        %c{n + 1} = xor i32 %c.mixed{n}, %second{n}
        %d{n + 1} = trunc i64 %low{n} to i32
        %first{n + 1} = add i32 %first{n}, {0x9E3779B9 - 2**32}
        %second{n + 1} = add i32 %second{n}, {0xBB67AE85 - 2**32}"""
        for n in range(10)
    )
    return f"""
    define double @scree_draw(ptr %at, i64 %number) {{
      {_load("column", "row", "layer", "key")}
      %a0 = lshr i32 %column, 1
      %b0 = add i32 %row, 0
      %c0 = add i32 %layer, 0
      %d0 = trunc i64 %number to i32
      %key.top = lshr i64 %key, 32
      %first0 = trunc i64 %key.top to i32
      %second0 = trunc i64 %key to i32
      {rounds}
      %is_odd = trunc i32 %column to i1
      %earlier = select i1 %is_odd, i32 %c10, i32 %a10
      %later = select i1 %is_odd, i32 %d10, i32 %b10
      %earlier.wide = zext i32 %earlier to i64
      %later.wide = zext i32 %later to i64
      %top = shl i64 %earlier.wide, 20
      %bottom = lshr i64 %later.wide, 12
      %fraction = or i64 %top, %bottom
      %bits = or i64 %fraction, {0x3FF << 52}
      %from_one = bitcast i64 %bits to double
      %draw = fsub double %from_one, 1.0
      ret double %draw
    }}"""


def provided_functions() -> str:
    places = lines(
        f"""define i64 @scree_{name}(ptr %at) {{
          {_load(name)}
          %wide = sext i32 %{name} to i64
          ret i64 %wide
        }}"""
        for name in ("column", "row", "layer")
    )
    return f"""{places}
    {_philox()}
    define i64 @scree_step(ptr %at) {{
      {_load("step")}
      ret i64 %step
    }}
    define double @scree_first_draw(ptr %at) {{
      {_load("draws", "index")}
      %place = getelementptr inbounds double, ptr %draws, i64 %index
      %draw = load double, ptr %place
      ret double %draw
    }}
    define i64 @scree_parameter(ptr %at, i64 %word) {{
      {_load("parameters")}
      %place = getelementptr inbounds i64, ptr %parameters, i64 %word
      %value = load i64, ptr %place
      ret i64 %value
    }}
    define ptr @scree_address(ptr %at, i64 %group, i64 %bytes_before, i64 %bytes,
                              i64 %deeper, i64 %down, i64 %right) {{
      {_load("old", "old_stride", "old_pitch", "read_only", "read_only_stride", "read_only_pitch", "index")}
      %is_old = icmp eq i64 %group, 0
      %table = select i1 %is_old, ptr %old, ptr %read_only
      %stride = select i1 %is_old, i64 %old_stride, i64 %read_only_stride
      %pitch = select i1 %is_old, i64 %old_pitch, i64 %read_only_pitch
      %layers = mul nsw i64 %deeper, %stride
      %lines = add nsw i64 %layers, %down
      %entry = getelementptr inbounds ptr, ptr %table, i64 %lines
      %line = load ptr, ptr %entry
      %plane.start = mul nsw i64 %bytes_before, %pitch
      %plane = getelementptr inbounds i8, ptr %line, i64 %plane.start
      %centre.start = mul nsw i64 %index, %bytes
      %centre = getelementptr inbounds i8, ptr %plane, i64 %centre.start
      %offset = mul nsw i64 %right, %bytes
      %address = getelementptr inbounds i8, ptr %centre, i64 %offset
      ret ptr %address
    }}"""
