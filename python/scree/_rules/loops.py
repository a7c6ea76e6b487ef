"""A rule's loops over rows, as LLVM's text, which python/native/rules.cpp calls.

lib/scree/stencil/form.hpp describes the lines that they work on. The rule itself is `scree_next`.
"""

from scree._rules.provided import AT_TYPE, lines, provided_functions, store_in_at
from scree._rules.signature import Cell, Member, Signature

_ARGUMENTS = (
    "ptr noalias %parameters, ptr %next, ptr %old, i64 %old_stride, i64 %old_pitch, ptr %read_only, "
    "i64 %read_only_stride, i64 %read_only_pitch, i64 %count, i64 %left, i64 %right, i64 %first_column, "
    "i64 %first_row, i64 %wide_layer, i64 %step, i64 %key, ptr %draws"
)
_MOST_COPIED_LINES = 160
# Integers are computed in 64 bits, however small the cells.
_MOST_LANES = 16


def _type_of(member: Member) -> str:
    bits = 8 * member.dtype.itemsize
    return {32: "float", 64: "double"}[bits] if member.dtype.kind == "f" else f"i{bits}"


def _plane(name: str, line: str, member: Member, pitch: str) -> str:
    return f"""{name}.start = mul nsw i64 {member.bytes_before}, {pitch}
    {name} = getelementptr inbounds i8, ptr {line}, i64 {name}.start"""


def _conversions(group: str, cell: Cell) -> str:
    """Between whole cells and a line's planes. A cell of one member needs none."""
    if len(cell.members) < 2:
        return ""
    numbers = range(len(cell.members))
    planes = ", ".join(f"ptr noalias %plane{n}" for n in numbers)
    starts = lines(_plane(f"%plane{n}", "%line", member, "%pitch") for n, member in enumerate(cell.members))
    text = ""
    for name, source, target in (("split", "whole", "split"), ("join", "split", "whole")):
        moves = lines(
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
          {starts}
          call void @{name}_{group}.planes(ptr %cells, {planes}, i64 %column, i64 %count)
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
        if len(layers) * height > _MOST_COPIED_LINES or (
            group == "read_only" and not self.rule.read_only.members
        ):
            return f"""%{group}.near = getelementptr ptr, ptr %{group}, i64 %done
            %{group}.near_stride = add i64 %{group}_stride, 0"""
        copies = lines(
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
        values = {
            name: f"%{name}"
            for name in ("parameters", "old_pitch", "read_only_pitch", "layer", "step", "key")
        }
        values |= {"row": f"%row{row}", "draws": f"%draws{row}"}
        for group in ("old", "read_only"):
            values |= {group: f"%{group}{row}", f"{group}_stride": f"%{group}.near_stride"}
        return f"""%at{row} = alloca {AT_TYPE}
        %old{row} = getelementptr ptr, ptr %old.near, i64 {row}
        %read_only{row} = getelementptr ptr, ptr %read_only.near, i64 {row}
        %below{row} = add nsw i64 %done, {row}
        %wide_row{row} = add nsw i64 %first_row, %below{row}
        %row{row} = trunc i64 %wide_row{row} to i32
        %parity{row} = and i64 %below{row}, 1
        %draws{row}.entry = getelementptr inbounds ptr, ptr %draws, i64 %parity{row}
        %draws{row} = load ptr, ptr %draws{row}.entry
        {store_in_at(f"%at{row}", **values)}
        %next{row}.entry = getelementptr inbounds ptr, ptr %next, i64 %below{row}
        %next{row} = load ptr, ptr %next{row}.entry"""

    def _cells(self, kind: str, hints: str) -> str:
        """`%count` cells from `%first`. That no plane overlaps what is read lets LLVM use vectors."""
        computed = lines(
            f"""{store_in_at(f"%at{row}", index="%index", column="%column")}
            %status{row} = call i32 @scree_next(ptr %at{row}, ptr %cell{row})
            %fault{row + 1} = call i32 @llvm.umax.i32(i32 %fault{row}, i32 %status{row})"""
            for row in self.rows
        )
        stored = lines(
            f"""%from{row}.{n} = getelementptr inbounds i8, ptr %cell{row}, i64 {member.offset}
            %to{row}.{n} = getelementptr inbounds {_type_of(member)}, ptr %plane{row}.{n}, i64 %index
            %value{row}.{n} = load {_type_of(member)}, ptr %from{row}.{n}
            store {_type_of(member)} %value{row}.{n}, ptr %to{row}.{n}"""
            for row, n, member in self.planes
        )
        cell_bytes = self.rule.written.record.itemsize
        last = f"%fault{len(self.rows)}"
        return f"""
        define i32 @{self.name}.{kind}({self._pointers("noalias")},
                                       i64 %first_column, i64 %first, i64 %count) {{
          start:
          {lines(f"%cell{row} = alloca [{cell_bytes} x i8], align 16" for row in self.rows)}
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
        """The first and last vectors overlap the others, so that those are aligned and none is partial."""
        rows, lanes = len(self.rows), self.lanes
        place = f"{self._pointers()}, i64 %first_column"
        planes = lines(
            _plane(f"%plane{row}.{n}", f"%next{row}", member, "%old_pitch") for row, n, member in self.planes
        )
        return f"""
        {self._cells("vector", f"!{rows}0")}
        {self._cells("short", f"!{rows}1")}
        !{rows}0 = distinct !{{!{rows}0, !1, !2}}
        !{rows}1 = distinct !{{!{rows}1, !1, !3}}
        !{rows}2 = distinct !{{!{rows}2, !1}}
        define i32 @{self.name}({_ARGUMENTS}, i64 %done) {{
          start:
          %layer = trunc i64 %wide_layer to i32
          {self._table("old")}
          {self._table("read_only")}
          {lines(map(self._at, self.rows))}
          {planes}
          %width = sub nsw i64 %right, %left
          %last = sub nsw i64 %right, {lanes}
          %is_short = icmp slt i64 %width, {lanes}
          br i1 %is_short, label %short, label %ends
          short:
          %short_fault = call i32 @{self.name}.short({place}, i64 %left, i64 %width)
          ret i32 %short_fault
          ends:
          %outer = phi i64 [%left, %start], [%last, %ends]
          %outer_fault = phi i32 [0, %start], [%ends_fault, %ends]
          %end_fault = call i32 @{self.name}.vector({place}, i64 %outer, i64 {lanes})
          %ends_fault = call i32 @llvm.umax.i32(i32 %outer_fault, i32 %end_fault)
          %has_other = icmp slt i64 %outer, %last
          br i1 %has_other, label %ends, label %between
          between:
          %beyond = add nsw i64 %left, {lanes}
          %aligned = and i64 %beyond, {-lanes}
          br label %test
          test:
          %first = phi i64 [%aligned, %between], [%following, %vector]
          %fault = phi i32 [%ends_fault, %between], [%any_fault, %vector]
          %goes_on = icmp slt i64 %first, %last
          br i1 %goes_on, label %vector, label %end
          vector:
          %own_fault = call i32 @{self.name}.vector({place}, i64 %first, i64 {lanes})
          %any_fault = call i32 @llvm.umax.i32(i32 %fault, i32 %own_fault)
          %following = add nsw i64 %first, {lanes}
          br label %test, !llvm.loop !{rows}2
          end: ret i32 %fault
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
    define i32 @row_residuals(ptr %old, ptr %next, i64 %pitch, i64 %left, i64 %right,
                              ptr noalias %residuals) #0 {{
      start:
      %at = alloca {AT_TYPE}
      %table = alloca [2 x ptr]
      %second = getelementptr inbounds ptr, ptr %table, i64 1
      store ptr %old, ptr %table
      store ptr %next, ptr %second
      {store_in_at("%at", old="%table", old_stride="0", old_pitch="%pitch")}
      br label %cell
      cell:
      %index = phi i64 [%left, %start], [%after, %cell]
      %fault = phi i32 [0, %start], [%any_fault, %cell]
      {store_in_at("%at", index="%index")}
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
    groups = [
        group
        for group, cell in (("old", rule.written), ("read_only", rule.read_only))
        if len(cell.members) > 1
    ]
    conversions = [f"{name}_{group}" for group in groups for name in ("split", "join")]
    return ["step_rows", *conversions] + ([] if rule.residual is None else ["row_residuals"])


def loops_for(rule: Signature, vector_bytes: int) -> str:
    members, bits = rule.written.members, 8 * vector_bytes
    # The smallest rules gain by two vectors at a time.
    vectors = 2 if len(members) == 1 and rule.radius <= 1 else 1
    lanes = min(vectors * vector_bytes // min(member.dtype.itemsize for member in members), _MOST_LANES)
    # Larger rules have no registers to spare for a second row.
    pairs = len(members) <= 4 and rule.radius <= (4 if rule.dimensions == 2 else 1)
    return f"""
    declare i32 @scree_next(ptr, ptr)
    {provided_functions()}
    {_conversions("old", rule.written)}
    {_conversions("read_only", rule.read_only)}
    {_step_rows(rule, lanes, pairs)}
    {"" if rule.residual is None else _row_residuals()}
    attributes #0 = {{ "prefer-vector-width"="{bits}" "min-legal-vector-width"="{bits}" }}
    !1 = !{{!"llvm.loop.unroll.disable"}}
    !2 = !{{!"llvm.loop.interleave.count", i32 {vectors}}}
    !3 = !{{!"llvm.loop.isvectorized", i32 1}}
    """
