"""A rule's loops over rows, as LLVM's text. python/native/rules.cpp calls them, and form.hpp describes the lines.

The rule itself is `scree_next`, which reads through the functions in PROVIDED. Once all are inlined, `%At` and the
tables of lines are gone into registers, and the loop over a row's cells is one that LLVM can vectorise.
"""

from collections.abc import Iterable

from scree._rules.signature import Cell, Member, Signature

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
_AT_TYPE = "{" + ", ".join(_AT.values()) + "}"
_ARGUMENTS = (
    "ptr noalias %parameters, ptr %next, ptr %old, i64 %old_stride, i64 %old_pitch, ptr %read_only, "
    "i64 %read_only_stride, i64 %read_only_pitch, i64 %count, i64 %left, i64 %right, i64 %first_column, "
    "i64 %first_row, i64 %wide_layer, i64 %step, i64 %key, ptr %draws"
)
_MOST_COPIED_LINES = 160


def _lines(parts: Iterable[str]) -> str:
    return "\n".join(parts)


def _type_of(member: Member) -> str:
    bits = 8 * member.dtype.itemsize
    return {32: "float", 64: "double"}[bits] if member.dtype.kind == "f" else f"i{bits}"


def _load(*names: str) -> str:
    return _lines(
        f"""%{name}.place = getelementptr {_AT_TYPE}, ptr %at, i32 0, i32 {list(_AT).index(name)}
        %{name} = load {_AT[name]}, ptr %{name}.place"""
        for name in names
    )


def _store(at: str, **values: str) -> str:
    return _lines(
        f"""{at}.{name} = getelementptr {_AT_TYPE}, ptr {at}, i32 0, i32 {list(_AT).index(name)}
        store {_AT[name]} {value}, ptr {at}.{name}"""
        for name, value in values.items()
    )


def _philox() -> str:
    """As scree_draw in lib/scree/stencil/philox.h."""
    rounds = _lines(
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


def _provided() -> str:
    places = _lines(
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
    define ptr @scree_address(ptr %at, i64 %group, i64 %bytes_before, i64 %bytes, i64 %deeper, i64 %down, i64 %right) {{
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


def _plane(name: str, line: str, member: Member, pitch: str) -> str:
    return f"""{name}.start = mul nsw i64 {member.bytes_before}, {pitch}
    {name} = getelementptr inbounds i8, ptr {line}, i64 {name}.start"""


def _conversions(group: str, cell: Cell) -> str:
    """Between whole cells and a line's planes. A cell of one member needs none."""
    if len(cell.members) < 2:
        return ""
    numbers = range(len(cell.members))
    planes = ", ".join(f"ptr noalias %plane{n}" for n in numbers)
    text = ""
    for name, source, target in (("split", "whole", "split"), ("join", "split", "whole")):
        moves = _lines(
            f"""%whole{n} = getelementptr inbounds i8, ptr %cell, i64 {member.offset}
            %split{n} = getelementptr inbounds {_type_of(member)}, ptr %plane{n}, i64 %index
            %value{n} = load {_type_of(member)}, ptr %{source}{n}
            store {_type_of(member)} %value{n}, ptr %{target}{n}"""
            for n, member in enumerate(cell.members)
        )
        text += f"""
        define void @{name}_{group}.planes(ptr noalias %cells, {planes}, i64 %column, i64 %count) {{
          start: br label %test
          test:
          %i = phi i64 [0, %start], [%after, %move]
          %goes_on = icmp slt i64 %i, %count
          br i1 %goes_on, label %move, label %end
          move:
          %cell = getelementptr inbounds [{cell.record.itemsize} x i8], ptr %cells, i64 %i
          %index = add nsw i64 %column, %i
          {moves}
          %after = add nsw i64 %i, 1
          br label %test
          end: ret void
        }}
        define void @{name}_{group}(ptr %cells, ptr %line, i64 %pitch, i64 %column, i64 %count) #0 {{
          {_lines(_plane(f"%plane{n}", "%line", member, "%pitch") for n, member in enumerate(cell.members))}
          call void @{name}_{group}.planes(ptr %cells, {planes.replace("noalias ", "")}, i64 %column, i64 %count)
          ret void
        }}"""
    return text


class _RowLoop:
    """Over one row, or over two at once, which share their loads."""

    def __init__(self, rule: Signature, rows: int, lanes: int) -> None:
        self.rule = rule
        self.rows = range(rows)
        self.lanes = lanes
        self.name = f"rows{rows}"
        self.planes = [(row, n, member) for row in self.rows for n, member in enumerate(rule.written.members)]

    def _table(self, group: str) -> str:
        """A copy of the lines that are in reach, which nothing can change and any branch may read."""
        radius = self.rule.radius
        layers = range(-radius, radius + 1) if self.rule.dimensions == 3 else range(1)
        height = 2 * radius + len(self.rows)
        if len(layers) * height > _MOST_COPIED_LINES or (group == "read_only" and not self.rule.read_only.members):
            return f"""%{group}.near = getelementptr ptr, ptr %{group}, i64 %done
            %{group}.near_stride = add i64 %{group}_stride, 0"""
        copies = _lines(
            f"""%{group}.layer{n} = mul nsw i64 {deeper}, %{group}_stride
            %{group}.line{n} = add nsw i64 %{group}.layer{n}, {down}
            %{group}.from{n} = getelementptr inbounds ptr, ptr %{group}.own, i64 %{group}.line{n}
            %{group}.to{n} = getelementptr inbounds ptr, ptr %{group}.copy, i64 {n}
            %{group}.value{n} = load ptr, ptr %{group}.from{n}
            store ptr %{group}.value{n}, ptr %{group}.to{n}"""
            for n, (deeper, down) in enumerate((z, y - radius) for z in layers for y in range(height))
        )
        return f"""%{group}.copy = alloca [{len(layers) * height} x ptr]
        %{group}.own = getelementptr inbounds ptr, ptr %{group}, i64 %done
        {copies}
        %{group}.near = getelementptr inbounds ptr, ptr %{group}.copy, i64 {layers[-1] * height + radius}
        %{group}.near_stride = add i64 {height}, 0"""

    def _at(self, row: int) -> str:
        values = {name: f"%{name}" for name in ("parameters", "old_pitch", "read_only_pitch", "layer", "step", "key")}
        values |= {"row": f"%row{row}", "draws": f"%draws{row}"}
        for group in ("old", "read_only"):
            values |= {group: f"%{group}{row}", f"{group}_stride": f"%{group}.near_stride"}
        return f"""%at{row} = alloca {_AT_TYPE}
        %old{row} = getelementptr ptr, ptr %old.near, i64 {row}
        %read_only{row} = getelementptr ptr, ptr %read_only.near, i64 {row}
        %below{row} = add nsw i64 %done, {row}
        %wide_row{row} = add nsw i64 %first_row, %below{row}
        %row{row} = trunc i64 %wide_row{row} to i32
        %parity{row} = and i64 %below{row}, 1
        %draws{row}.entry = getelementptr inbounds ptr, ptr %draws, i64 %parity{row}
        %draws{row} = load ptr, ptr %draws{row}.entry
        {_store(f"%at{row}", **values)}
        %next{row}.entry = getelementptr inbounds ptr, ptr %next, i64 %below{row}
        %next{row} = load ptr, ptr %next{row}.entry"""

    def _cells(self, kind: str, hints: str) -> str:
        """`%count` cells from `%first`. That no plane overlaps what is read lets LLVM use vectors."""
        computed = _lines(
            f"""{_store(f"%at{row}", index="%index", column="%column")}
            %status{row} = call i32 @scree_next(ptr %at{row}, ptr %cell{row})
            %fault{row + 1} = call i32 @llvm.umax.i32(i32 %fault{row}, i32 %status{row})"""
            for row in self.rows
        )
        stored = _lines(
            f"""%from{row}.{n} = getelementptr inbounds i8, ptr %cell{row}, i64 {member.offset}
            %to{row}.{n} = getelementptr inbounds {_type_of(member)}, ptr %plane{row}.{n}, i64 %index
            %value{row}.{n} = load {_type_of(member)}, ptr %from{row}.{n}
            store {_type_of(member)} %value{row}.{n}, ptr %to{row}.{n}"""
            for row, n, member in self.planes
        )
        last = f"%fault{len(self.rows)}"
        return f"""
        define i32 @{self.name}.{kind}({self._pointers("noalias")}, i64 %first_column, i64 %first, i64 %count) {{
          start:
          {_lines(f"%cell{row} = alloca [{self.rule.written.record.itemsize} x i8], align 16" for row in self.rows)}
          %wide_column = add nsw i64 %first_column, %first
          %start_column = trunc i64 %wide_column to i32
          br label %cell
          cell:
          %i = phi i64 [0, %start], [%after, %cell]
          %column = phi i32 [%start_column, %start], [%next_column, %cell]
          %fault0 = phi i32 [0, %start], [{last}, %cell]
          %index = add nsw i64 %first, %i
          {computed}
          {stored}
          %after = add nuw nsw i64 %i, 1
          %next_column = add nsw i32 %column, 1
          %goes_on = icmp slt i64 %after, %count
          br i1 %goes_on, label %cell, label %end, !llvm.loop {hints}
          end: ret i32 {last}
        }}"""

    def _pointers(self, attribute: str = "") -> str:
        ats = [f"ptr %at{row}" for row in self.rows]
        return ", ".join(ats + [f"ptr {attribute} %plane{row}.{n}" for row, n, _ in self.planes])

    def text(self) -> str:
        """The first and last vectors overlap those between them, so that those are aligned and none is partial."""
        rows, lanes = len(self.rows), self.lanes
        planes = _lines(_plane(f"%plane{row}.{n}", f"%next{row}", member, "%old_pitch") for row, n, member in self.planes)
        return f"""
        {self._cells("vector", f"!{rows}0")}
        {self._cells("short", f"!{rows}1")}
        !{rows}0 = distinct !{{!{rows}0, !1, !2, !{{!"llvm.loop.vectorize.width", i32 {lanes}}}}}
        !{rows}1 = distinct !{{!{rows}1, !1, !2, !{{!"llvm.loop.vectorize.width", i32 1}}}}
        define i32 @{self.name}({_ARGUMENTS}, i64 %done) {{
          start:
          %layer = trunc i64 %wide_layer to i32
          {self._table("old")}
          {self._table("read_only")}
          {_lines(map(self._at, self.rows))}
          {planes}
          %width = sub nsw i64 %right, %left
          %last = sub nsw i64 %right, {lanes}
          %is_short = icmp slt i64 %width, {lanes}
          br i1 %is_short, label %short, label %vector
          short:
          %short_fault = call i32 @{self.name}.short({self._pointers()}, i64 %first_column, i64 %left, i64 %width)
          ret i32 %short_fault
          vector:
          %first = phi i64 [%left, %start], [%following, %vector]
          %fault = phi i32 [0, %start], [%any_fault, %vector]
          %own_fault = call i32 @{self.name}.vector({self._pointers()}, i64 %first_column, i64 %first, i64 {lanes})
          %any_fault = call i32 @llvm.umax.i32(i32 %fault, i32 %own_fault)
          %beyond = add nsw i64 %first, {lanes}
          %aligned = and i64 %beyond, {-lanes}
          %following = call i64 @llvm.smin.i64(i64 %aligned, i64 %last)
          %goes_on = icmp slt i64 %first, %last
          br i1 %goes_on, label %vector, label %end
          end: ret i32 %any_fault
        }}"""


def _step_rows(rule: Signature, lanes: int, pairs: bool) -> str:
    passed = _ARGUMENTS.replace("noalias ", "")
    return f"""
    {_RowLoop(rule, 1, lanes).text()}
    {_RowLoop(rule, 2, lanes).text() if pairs else ""}
    define i32 @step_rows({_ARGUMENTS}) #0 {{
      start: br label %test
      test:
      %done = phi i64 [0, %start], [%after, %check]
      %rest = sub nsw i64 %count, %done
      %has_rows = icmp sgt i64 %rest, 0
      %has_pair = icmp sgt i64 %rest, {1 if pairs else 2**63 - 1}
      br i1 %has_rows, label %choose, label %end
      choose: br i1 %has_pair, label %pair, label %single
      pair:
      %pair_fault = call i32 @rows{2 if pairs else 1}({passed}, i64 %done)
      br label %check
      single:
      %single_fault = call i32 @rows1({passed}, i64 %done)
      br label %check
      check:
      %fault = phi i32 [%pair_fault, %pair], [%single_fault, %single]
      %taken = phi i64 [2, %pair], [1, %single]
      %after = add nsw i64 %done, %taken
      %has_failed = icmp ne i32 %fault, 0
      br i1 %has_failed, label %end, label %test
      end:
      %result = phi i32 [0, %test], [%fault, %check]
      ret i32 %result
    }}"""


def _row_residuals() -> str:
    return f"""
    declare i32 @scree_residual(ptr, ptr)
    define i32 @row_residuals(ptr %old, ptr %next, i64 %pitch, i64 %left, i64 %right, ptr noalias %residuals) #0 {{
      start:
      %at = alloca {_AT_TYPE}
      %table = alloca [2 x ptr]
      %second = getelementptr inbounds ptr, ptr %table, i64 1
      store ptr %old, ptr %table
      store ptr %next, ptr %second
      {_store("%at", old="%table", old_stride="0", old_pitch="%pitch")}
      br label %cell
      cell:
      %index = phi i64 [%left, %start], [%after, %cell]
      %fault = phi i32 [0, %start], [%any_fault, %cell]
      {_store("%at", index="%index")}
      %i = sub nsw i64 %index, %left
      %residual = getelementptr inbounds double, ptr %residuals, i64 %i
      %status = call i32 @scree_residual(ptr %at, ptr %residual)
      %any_fault = call i32 @llvm.umax.i32(i32 %fault, i32 %status)
      %after = add nsw i64 %index, 1
      %goes_on = icmp slt i64 %after, %right
      br i1 %goes_on, label %cell, label %end
      end: ret i32 %any_fault
    }}"""


def exported_by(rule: Signature) -> list[str]:
    groups = [group for group, cell in (("old", rule.written), ("read_only", rule.read_only)) if len(cell.members) > 1]
    conversions = [f"{name}_{group}" for group in groups for name in ("split", "join")]
    return ["step_rows", *conversions] + ([] if rule.residual is None else ["row_residuals"])


def loops_for(rule: Signature, vector_bytes: int) -> str:
    import os
    lanes = vector_bytes // min(member.dtype.itemsize for member in rule.written.members)
    lanes = int(os.environ.get("LANES", lanes))
    # Larger rules have work enough for the processor in one row, and no registers to spare.
    pairs = len(rule.written.members) == 1 and rule.radius <= (2 if rule.dimensions == 2 else 1)
    pairs = bool(int(os.environ.get("PAIRS", pairs)))
    return f"""
    declare i32 @scree_next(ptr, ptr)
    {_provided()}
    {_conversions("old", rule.written)}
    {_conversions("read_only", rule.read_only)}
    {_step_rows(rule, lanes, pairs)}
    {"" if rule.residual is None else _row_residuals()}
    attributes #0 = {{ "prefer-vector-width"="{8 * vector_bytes}" "min-legal-vector-width"="{8 * vector_bytes}" }}
    !1 = !{{!"llvm.loop.unroll.disable"}}
    !2 = !{{!"llvm.loop.interleave.count", i32 1}}
    """
