"""The same toy models, in TOML and in TableGen, before our check and before llvm-tblgen's."""

import json
import subprocess
import tomllib

import pytest

from wavesmith import Unsupported
from wavesmith.cli.main import main
from wavesmith.model.plain import check_model, operand_latency, resolve_instruction
from wavesmith.model.processor import Processor
from wavesmith.model.tablegen import read_tablegen
from wavesmith.rules.tablegen.records import find_tablegen

TOML = """
version = 1
unsupported_features = ["HasX"]
resources.alu = ""
writes.W2 = { resource = "alu", latency = 2, source = "estimate" }
writes.W4 = { resource = "alu", latency = 4, source = "estimate" }
classes.IA = { writes = ["W4"] }
"""
TABLEGEN = """
include "llvm/Target/Target.td"
def Info : InstrInfo;
def Toy : Target { let InstructionSet = Info; }
def R0 : Register<"r0">;
def GPR : RegisterClass<"Toy", [i32], 32, (add R0)>;
def HasX : Predicate<"true">;
def IA : InstrItinClass; def IB : InstrItinClass; def FU : FuncUnit;
def Table : ProcessorItineraries<[FU], [], [InstrItinData<IA, [InstrStage<1, [FU]>]>]>;
def W2 : SchedWrite; def W4 : SchedWrite;
class Toy1 : Instruction { let OutOperandList = (outs GPR:$d); let InOperandList = (ins GPR:$a); }
def M : SchedMachineModel { let UnsupportedFeatures = [HasX]; TABLE }
def : ProcessorModel<"toy", M, []>;
let SchedModel = M in {
  def ALU : ProcResource<1>;
  def : WriteRes<W2, [ALU]> { let Latency = 2; }
  def : WriteRes<W4, [ALU]> { let Latency = 4; }
  def : ItinRW<[W4], [IA]>;
  def : InstRW<[W2], (instrs COPY)>;
}
"""
PASSES, LACKS, NONE = "", "lacks information", "No schedule information"
# The instruction in each language; llvm-tblgen without and with an itinerary table; and we.
ROWS = {
    "own write": ('writes = ["W2"]', "let SchedRW = [W2];", PASSES, PASSES, 2),
    "mapped class": ('class = "IA"', "let Itinerary = IA;", LACKS, PASSES, 4),
    "unmapped class": ('class = "IB"', "let Itinerary = IB;", LACKS, PASSES, "error"),
    "nothing": ("", "", NONE, NONE, "error"),
    "no data": ("no_data = true", "let hasNoSchedulingInfo = 1;", PASSES, PASSES, "no-data"),
    "feature": ('features = ["HasX"]', "let Predicates = [HasX];", PASSES, PASSES, "unsupported"),
    "empty list": ("writes = []", "let SchedRW = [];", PASSES, PASSES, "warning"),
    "two definitions": (
        'writes = ["W2"], definitions = 2',
        "let SchedRW = [W2]; let OutOperandList = (outs GPR:$d, GPR:$e);",
        PASSES,
        PASSES,
        "error",
    ),
}
tablegen = pytest.mark.needs("llvm-tblgen-22")


def toy(row):
    return tomllib.loads(f"{TOML}instructions.X = {{ {ROWS[row][0]} }}")


def write_td(tmp_path, rest, table=False):
    path = tmp_path / "toy.td"
    path.write_text(TABLEGEN.replace("TABLE", "let Itineraries = Table;" * table) + rest)
    return str(path)


def verdict(model):
    if findings := check_model(model):
        (severity,) = {finding.severity for finding in findings}
        assert "X" in {finding.subject for finding in findings}
        return severity
    answer = resolve_instruction(model, "X")
    return answer.get("latency", answer["status"])


@pytest.mark.parametrize("row", ROWS)
def test_toml(row):
    assert verdict(toy(row)) == ROWS[row][4]


@tablegen
@pytest.mark.parametrize("table", [False, True])
@pytest.mark.parametrize("row", ROWS)
def test_tablegen_beside_upstream(row, table, tmp_path):
    path = write_td(tmp_path, f"def X : Toy1 {{ {ROWS[row][1]} }}", table)
    program, (include,) = find_tablegen()
    command = [program, "-I", include, "-gen-subtarget", path]
    upstream = subprocess.run(command, capture_output=True, text=True)
    complaint = ROWS[row][2 + table]
    assert (upstream.returncode != 0) == bool(complaint) and complaint in upstream.stderr
    (model,) = read_tablegen(path)
    assert verdict(model) == ROWS[row][4]


@pytest.mark.parametrize("row", ["unmapped class", "nothing", "feature", "empty list"])
def test_the_dynamic_check_stays_on_in_a_model_declared_incomplete(row):
    model = toy(row) | {"complete": False}
    assert all(finding.severity != "error" for finding in check_model(model))
    with pytest.raises(Unsupported, match="cannot time X"):
        operand_latency(model, "X", 0, "X", 0)


def test_only_the_definition_without_a_write_is_refused():
    assert operand_latency(toy("two definitions"), "X", 0, "X", 0) == 2
    with pytest.raises(Unsupported, match="no write for definition 1"):
        operand_latency(toy("two definitions"), "X", 1, "X", 0)


@tablegen
def test_the_command_names_the_class_that_llvm_misses(tmp_path, capsys):
    path = write_td(tmp_path, "def X : Toy1 { let Itinerary = IB; }", table=True)
    assert main(["model", "check", path, "--format", "json"]) == 1
    (report,) = json.loads(capsys.readouterr().out)["models"]
    found = [(finding["kind"], finding["subject"]) for finding in report["findings"]]
    assert found == [("unmapped-class", "IB"), ("uncovered", "X")]


@tablegen
def test_faulty_tablegen_rules(tmp_path):
    rest = """
    def X1 : Toy1; def X2 : Toy1; def Unknown : SchedWrite;
    def Y : Toy1 { let SchedRW = [Unknown]; }
    let SchedModel = M in {
      def : InstRW<[W2], (instregex "X[12]$", "Z.*")>;
      def : InstRW<[W4], (instrs X2)>;
      def : ItinRW<[W2], [IA]>;
    }"""
    (model,) = read_tablegen(write_td(tmp_path, rest))
    findings = {finding.kind: finding for finding in check_model(model)}
    assert set(findings) == {"no-match", "mapped-twice", "overlap", "uncovered"}
    assert "Z.*" in findings["no-match"].message
    subjects = [findings[kind].subject for kind in ("mapped-twice", "overlap", "uncovered")]
    assert subjects == ["IA", "X2", "Y"]


@tablegen
def test_aliases_sequences_variants_and_read_advances(tmp_path):
    rest = """
    def Other : SchedWrite; def Late : SchedRead;
    def Twice : WriteSequence<[W2, W4], 2>;
    def Maybe : OptionalDefOperand<i32, (ops GPR), (ops (i32 0))>;
    let SchedModel = M in {
      def : SchedAlias<Other, W4>;
      def : ReadAdvance<Late, 3, [W4]>;
      def Either : SchedWriteVariant<[SchedVar<SchedPredicate<"p">, [W2]>,
                                      SchedVar<NoSchedPred, [W4]>]>;
    }
    def A : Toy1 { let SchedRW = [Other]; let OutOperandList = (outs GPR:$d, Maybe:$m); }
    def B : Toy1 { let SchedRW = [Twice]; }
    def C : Toy1 { let SchedRW = [Either]; }
    def D : Toy1 { let SchedRW = [W4, Late]; }"""
    (model,) = read_tablegen(write_td(tmp_path, rest))
    assert check_model(model) == []
    latency = Processor(model).operand_latency
    assert [latency(name, 0, "A", 0) for name in "ABCD"] == [4, 12, 4, 4]
    assert [latency(name, 0, "D", 0) for name in "BD"] == [12, 1]
