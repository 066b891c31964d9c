"""Turn a network into bytes, and a batch into the memory of its activations."""

from collections.abc import Iterator, Sequence
from typing import Any

from grader.engine import Count, Draw, Mistake, Numbers, Step, Template, _, topics
from grader.engine.content import Block
from grader.engine.expressions import Given
from grader.engine.fields import Integer, OneOf, Sizes
from questions._architectures import INPUTS, ROUND_WIDTHS, present
from questions._counting import INPUT_COUNTED, count_parameters, parameter_step, widths

BITS = {"float32": 32, "float16": 16, "int8": 8}
MIB = 2**20
BYTES = Count(units=("B",))

template = Template(
    "model-memory",
    _("Memory of a model"),
    _("Work out how much memory a network's parameters and a batch's activations take."),
    topic=topics.ARCHITECTURE,
    minutes=(3, 5, 7),
    settings={
        "sizes": Sizes(help="Neurons in each layer, the input first, such as 784-300-100-10"),
        "dtype": OneOf(list(BITS), help="How each number is stored"),
        "batch": Integer(1, 100_000, help="Examples in the batch"),
    },
    given={"sizes": Sizes(), "dtype": OneOf(list(BITS)), "batch": Integer(1, 100_000)},
)

BITS_FOR_BYTES = Mistake("bits_for_bytes", _("Bits taken for bytes")).saying(
    _("This is in bits. A byte is 8 bits.")
)
MB_FOR_MIB = Mistake("mb_for_mib", _("MB taken for MiB")).saying(
    _("This is in MB, which are 1,000,000 bytes each. A MiB is 1,048,576 bytes.")
)
NO_BATCH = Mistake("batch_left_out", _("Batch size left out")).saying(
    _("This is for one example. Every example of the batch has its own activations.")
)


@template.givens
def givens(
    draw: Draw, difficulty: str, sizes: Sequence[int] | None, dtype: str | None, batch: int | None
) -> dict[str, Any]:
    if sizes is None and difficulty == "easy":
        sizes = [draw.integer(2, 20) * 50, draw.integer(5, 30) * 10, draw.integer(2, 10)]
    elif sizes is None:
        hidden = draw.sample(ROUND_WIDTHS[8:], 2 if difficulty == "medium" else 3)
        sizes = [draw.choice(INPUTS[6:]), *sorted(hidden, reverse=True), draw.integer(2, 26)]
    dtype = dtype or draw.choice(list(BITS))
    batch = batch or draw.choice((10, 20, 50, 100, 200) if difficulty == "easy" else (16, 32, 64, 128, 256))
    return {"sizes": sizes, "dtype": dtype, "batch": batch}


def worth_mib(sizes: Sequence[int], dtype: str) -> bool:
    """A tiny network takes 0.00 MiB, which anyone could write without working."""
    return bool(count_parameters(sizes) * BITS[dtype] / 8 >= MIB / 100)


@template.question
def question(sizes: Sequence[int], dtype: str, batch: int) -> Iterator[Block]:
    yield from present(sizes)
    yield _(
        "It has biases, and every number is stored as `%(dtype)s`. How much memory do its parameters take?",
        dtype=dtype,
    )
    if worth_mib(sizes, dtype):
        yield _("One MiB is $2^{20}$ bytes.")
    yield _(
        "A batch of %(batch)s examples then passes through. For each example, one activation is kept for "
        "each hidden and output neuron, and nothing else. How much memory does that take?",
        batch=batch,
    )


@template.inputs
def inputs(sizes: Sequence[int], dtype: str, batch: int) -> dict[str, Any]:
    return {"sizes": sizes, "dtype": dtype, "batch": batch, "in_mib": worth_mib(sizes, dtype)}


@template.formulas
def steps(sizes: Sequence[Any], dtype: str, batch: Any, in_mib: bool) -> Iterator[Step]:
    n, bits = widths(sizes), Given("bits", BITS[dtype])
    parameters = parameter_step("parameters", _("Parameters"), n)
    each = Step(
        "bytes_each",
        _("Bytes for one number"),
        bits // 8,
        formula="",
        kind=BYTES,
        mistakes=[BITS_FOR_BYTES.giving(bits)],
        hint=_("The number in the type's name counts bits."),
        explanation=[
            _("`%(dtype)s` takes %(bits)s bits, and a byte is 8 bits.", dtype=dtype, bits=BITS[dtype])
        ],
    )
    total = Step(
        "parameter_bytes",
        _("Parameters, in bytes"),
        parameters * each,
        formula="",
        kind=BYTES,
        mistakes=[BITS_FOR_BYTES.giving(parameters * bits)],
        hint=_("Every parameter is one stored number."),
    )
    yield from (parameters, each, total)
    if in_mib:
        yield Step(
            "mib",
            _("Parameters, in MiB"),
            total / MIB,
            formula="",
            kind=Numbers(units=("MiB", "mib", "Mib", "MIB")),
            mistakes=[MB_FOR_MIB.giving(total / 10**6)],
            hint=_("Divide the bytes by 1024, twice."),
        )
    yield Step(
        "activation_bytes",
        _("Activations of the batch, in bytes"),
        sum(n[1:]) * batch * each,
        formula="",
        kind=BYTES,
        mistakes=[
            BITS_FOR_BYTES.giving(sum(n[1:]) * batch * bits),
            INPUT_COUNTED.giving(sum(n) * batch * each),
            NO_BATCH.giving(sum(n[1:]) * each),
        ],
        hint=_("Count the activations of one example, then of the whole batch."),
        explanation=[_("Activations grow with the batch. The parameters do not: all examples share them.")],
    )
