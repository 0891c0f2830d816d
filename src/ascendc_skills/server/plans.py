"""The planners' arguments, typed. `ascendc-skills plan NAME --help` has the same ones."""

import re
import tempfile
from pathlib import Path
from typing import Annotated, Any, Literal

import yaml
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import BaseModel, ConfigDict, Field

from ascendc_skills.server.commands import Chip, bounded, options, run_command

_MOST_SOURCE = 60_000  # characters of an emitted program
Operand = Annotated[
    str, Field(pattern=r"^\w[\w:]*$", description="ADDRESS[:BLOCK_STRIDE[:REPEAT_STRIDE]], as 0x4000:2")
]


class _Request(BaseModel):
    model_config = ConfigDict(extra="forbid")

    planner: str
    chip: Chip = None

    def arguments(self) -> list[str]:
        return options(**self.model_dump(exclude={"planner"}))

    async def answer(self) -> dict[str, Any]:
        return dict(bounded(await run_command(["plan", self.planner, *self.arguments()])))


class Split(_Request):
    """Divide `length` elements, or `rows` of `cols`, among cores, and each share into tiles that fit UB."""

    planner: Literal["split"]
    length: int | None = None
    rows: int | None = None
    cols: int | None = None
    dtype: str | None = None
    cores: int | None = None
    buffers: int | None = Field(None, description="tile-sized buffers in UB, each slot counted")
    reserve: int | None = Field(None, description="bytes of UB to keep for other buffers")
    align: int | None = Field(None, description="bytes that shares and tiles start at a multiple of")


class Banks(_Request):
    """Explain the UB bank conflicts of one instruction's operands, and place them to avoid those."""

    planner: Literal["banks"]
    read: list[Operand] = []
    write: list[Operand] = []
    repeats: int | None = None

    def arguments(self) -> list[str]:
        sides = {"--read": self.read, "--write": self.write}
        operands = [word for option, given in sides.items() if given for word in (option, *given)]
        return options(chip=self.chip, repeats=self.repeats) + operands


class Transpose(_Request):
    """Choose a transpose strategy and its tiling."""

    planner: Literal["transpose"]
    shape: list[int]
    perm: list[int]
    dtype: str | None = None
    cores: int | None = None
    strategy: str | None = None
    run: bool = Field(False, description="run it on the emulator, against numpy")

    def arguments(self) -> list[str]:
        lists = {"shape": ",".join(map(str, self.shape)), "perm": ",".join(map(str, self.perm))}
        return options(**self.model_dump(exclude={"planner"}) | lists)


class Buffers(_Request):
    """Order and fuse an elementwise graph, and lay out its UB buffers and flags."""

    planner: Literal["buffers"]
    dtype: str
    inputs: dict[str, list[int]] = Field(description="the shape of each")
    outputs: dict[str, str] = Field(description="a formula for each, such as (x + bias) / (1 + exp(-gate))")
    no_fusion: bool = False
    hold_outputs: bool = False
    run: bool = Field(False, description="run it on the emulator, against numpy")
    emit: bool = Field(False, description="also give `source`, an Ascend C program that checks itself")

    async def answer(self) -> dict[str, Any]:
        graph = {"dtype", "inputs", "outputs"}
        with tempfile.TemporaryDirectory(prefix="ascendc-skills-") as folder:
            given, emitted = Path(folder, "graph.yaml"), Path(folder, "kernel.asc")
            given.write_text(yaml.safe_dump(self.model_dump(include=graph), sort_keys=False), "utf-8")
            values = self.model_dump(exclude={"planner", *graph}) | {"emit": self.emit and emitted}
            try:
                answer = dict(bounded(await run_command(["plan", "buffers", str(given), *options(**values)])))
            except ToolError as error:  # the agent never saw the file
                raise ToolError(re.sub(rf"{re.escape(str(given))}:\d+: ", "", str(error))) from None
            if self.emit:
                source = emitted.read_text("utf-8")
                too_long = "too long to send; write it with `ascendc-skills plan buffers GRAPH.yaml --emit OUT.asc`"
                answer["source"] = source if len(source) <= _MOST_SOURCE else too_long
        return answer


Plan = Annotated[Split | Banks | Transpose | Buffers, Field(discriminator="planner")]
