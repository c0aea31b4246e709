"""Random kernels as a simple front end writes them, each with what it must compute.

Variables are allocas, pointers are flat, and loops test at the top.
"""

import random

import numpy as np

LANES, GROUPS, SLOTS = 8, 2, 4
INPUT_SIZE = 1 << 13


class NaiveKernel:
    """Each statement adds its IR to `lines`, and gives a function that runs it for one lane."""

    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.lines = []
        self.count = 0
        self.counters = ["%lane", "%group"]
        self.steps = [self.loop(2), self.statement(2)]

    def emit(self, text):
        self.count += 1
        self.lines.append(f"  %v{self.count} = {text}")
        return f"%v{self.count}"

    def label(self, name):
        self.lines.append(f"{name}:")

    def jump(self, text):
        self.lines.append(f"  br {text}")

    def index(self):
        """Always inside the input, though its terms may be negative."""
        names = self.rng.sample(self.counters, self.rng.randint(1, len(self.counters)))
        terms = [(name, self.rng.choice([1, 1, 2, 4, 7, 16, -1, -3])) for name in names]
        start = self.rng.randrange(1024, 2048)
        value = str(start)
        for name, factor in terms:
            flag = self.rng.choice(["nsw ", "nsw ", ""])
            value = self.emit(f"add {flag}i32 {self.emit(f'mul i32 {name}, {factor}')}, {value}")
        return value, lambda state: start + sum(state[name] * factor for name, factor in terms)

    def slot(self, number):
        return self.emit(f"getelementptr inbounds float, float* %slots, i32 {number}")

    def load(self):
        index, position = self.index()
        address = self.emit(f"getelementptr inbounds float, float* %in, i32 {index}")
        return self.emit(f"load float, float* {address}"), lambda s: s["in"][position(s)]

    def update(self):
        """Every slot takes itself or another, plus the same multiple of one loaded value."""
        loaded, read = self.load()
        shift, factor = self.rng.choice([0, 0, 1]), self.rng.choice([1, 2, -1])
        olds = [self.emit(f"load float, float* {self.slot(n)}") for n in range(SLOTS)]
        for number in range(SLOTS):
            product = self.emit(f"fmul contract float {loaded}, {factor * (number // 2 + 1)}.0")
            total = self.emit(f"fadd contract float {olds[number - shift]}, {product}")
            self.lines.append(f"  store float {total}, float* {self.slot(number)}")

        def run(state):
            old, x = state["slots"], read(state)
            state["slots"] = [old[n - shift] + x * factor * (n // 2 + 1) for n in range(SLOTS)]

        return run

    def branch(self, depth):
        name, limit, tag = self.rng.choice(self.counters), self.rng.randrange(6), self.count
        test = self.emit(f"icmp slt i32 {name}, {limit}")
        self.jump(f"i1 {test}, label %then{tag}, label %join{tag}")
        self.label(f"then{tag}")
        body = self.statement(depth - 1)
        self.jump(f"label %join{tag}")
        self.label(f"join{tag}")
        return lambda state: body(state) if state[name] < limit else None

    def loop(self, depth):
        start, step = self.rng.choice([0, 0, 1, 4]), self.rng.choice([1, 1, 2, 3])
        end = self.rng.choice([0, 1, 2, 5, 8, 16, 37, 64][: 4 + 2 * depth] + self.counters)
        self.count += 1
        tag, counter = self.count, f"%i{self.count}"
        self.jump(f"label %enter{tag}")
        self.label(f"enter{tag}")
        self.jump(f"label %top{tag}")
        self.label(f"top{tag}")
        self.lines.append(f"  {counter} = phi i32 [{start}, %enter{tag}], [%n{tag}, %bottom{tag}]")
        self.lines.append(f"  %n{tag} = add i32 {counter}, {step}")
        test = self.emit(f"icmp {self.rng.choice(['ult', 'slt'])} i32 {counter}, {end}")
        self.jump(f"i1 {test}, label %body{tag}, label %exit{tag}")
        self.label(f"body{tag}")
        outer = self.counters
        self.counters = [*outer, counter]
        body = [self.statement(depth - 1) for _ in range(self.rng.choice([1, 1, 2]))]
        self.jump(f"label %bottom{tag}")
        self.label(f"bottom{tag}")
        self.jump(f"label %top{tag}")
        self.label(f"exit{tag}")
        self.counters = [*outer, counter]
        after = self.update()  # with the counter's last value
        self.counters = outer

        def run(state):
            state[counter] = start
            while state[counter] < state.get(end, end):
                for statement in body:
                    statement(state)
                state[counter] += step
            after(state)

        return run

    def statement(self, depth):
        choice = self.rng.random() if depth else 0
        return (
            self.update() if choice < 0.5 else (self.loop if choice < 0.85 else self.branch)(depth)
        )

    @property
    def text(self):
        body = "\n".join(self.lines)
        return f"""define amdgpu_kernel void @k(float* noalias %out, float* noalias %in) #0 {{
  %slots = alloca [{SLOTS} x float]
  store <{SLOTS} x float> zeroinitializer, float* %slots
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
{body}
  %first = mul i32 %group, {LANES}
  %row = add nsw i32 %first, %lane
  %place = getelementptr inbounds <{SLOTS} x float>, float* %out, i32 %row
  %all = load <{SLOTS} x float>, float* %slots
  store <{SLOTS} x float> %all, float* %place
  ret void
}}
attributes #0 = {{ "amdgpu-flat-work-group-size"="1,{LANES}" }}
"""

    def expected(self, data):
        rows = []
        for group, lane in np.ndindex(GROUPS, LANES):
            state = {"%lane": lane, "%group": group, "in": data.tolist(), "slots": [0] * SLOTS}
            for step in self.steps:
                step(state)
            rows.append(state["slots"])
        return rows
