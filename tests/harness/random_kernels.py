"""Writes kernels that have one right result on any GPU with warps of a given size.

They branch, loop, wait and shuffle at random. No two threads race, and nothing is undefined.
"""

import random

_VARIABLES = "abcd"
_UNIFORM = ["n", "blockIdx.x", "blockDim.x", "in[n]", "gridDim.x"]
_OF_THREAD = ["t", "threadIdx.x", "threadIdx.y", "threadIdx.z", "i", "__lane_id()"]
# The forms of index whose stride the compiler knows or guesses. Each is below 4096.
_INDICES = [
    "i",
    "t + {k}",
    "2 * t + 1",
    "3 * i",
    "5 * t",
    "1000 - t",
    "(t - {k}) & 1023",
    "t ^ {k}",
    "t ^ (n * {k} & 255)",
    "t | (n * {k} & 255)",
    "t / 32",
    "int(t + {k}) % 48",
    "(int(t) - 20) / 24 + 1",
    "(t + {k}) >> 4",
    "(t + {k}) & ~31u",
    "t % 64 + {k}",
    "(unsigned char)(t + 200)",
    "size_t(t - n - 2) >> 32 | size_t(t - n - 2) % 4096",
    "(size_t(t - n - 2) + 4000) / 2000000",
    "(long(int(t + 0x7fffffe8 + n)) + 0x80000000) / 2000000 + t",
    "threadIdx.x * 17 + threadIdx.y",
    "{e} % 4096",
]


class _Kernel:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.counters = []
        # The rest take the form of a loop over a row, or of gangs that never wait.
        self.waits = self.random.random() < 0.85

    def pick(self, *choices):
        return self.random.choice(choices)

    def number(self):
        return str(self.pick(1, 2, 3, 5, 8, 16, 31, 32, 40, 64))

    def index(self):
        return self.pick(*_INDICES).format(k=self.number(), e=self.pick(*_VARIABLES))

    def uniform(self):
        shared = [name for name, is_uniform in self.counters if is_uniform]
        return f"({self.pick(*_UNIFORM, *shared)} + {self.number()})"

    def value(self, depth=2):
        if depth == 0:
            counters = [name for name, _ in self.counters]
            return f"unsigned({self.pick(*_VARIABLES * 3, *_OF_THREAD, *counters, self.uniform())})"
        x, y, k = self.value(depth - 1), self.value(depth - 1), self.number()
        return "unsigned({})".format(
            self.pick(
                *(f"{x} {operation} {y}" for operation in "+-*^&|+"),
                f"{x} >> {y} % 32",
                f"{x} / ({y} % 100 + 1)",
                f"{x} % 5000 % ({y} % 100 + 1)",
                f"int({x}) % int({y} % 9 + 1)",
                f"({x} * 0x100000001ul + {y}) / ({y} + 1ul) >> 7",
                f"min({x}, {y}) + __popc({x})",
                f"{x} < {y} ? {x} : {k}",
                f"sqrtf({x} % 4096) * 64",
                f"floor({x} / 8.0)",
                *[f"in[{self.index()}]"] * 5,
                f"((const unsigned char*)in)[{self.index()}]",
                f"((const unsigned long*)in)[{self.index()}] >> 20",
                f"fold(((const uint4*)in)[{self.index()}])",
                f"own[{self.pick(x, self.uniform())} % 6]",
            )
        )

    def condition(self):
        return self.pick(
            f"{self.value(1)} % 3 == 0",
            f"{self.value(1)} & 4",
            f"t < {self.number()}",
            f"t >= {self.number()} && {self.value(1)} % 4",
            f"threadIdx.y == {self.pick(0, 1)}",
            f"t / warpSize == {self.pick(0, 1)}",
        )

    def across_lanes(self):
        x, k = self.value(1), self.number()
        return self.pick(
            f"__shfl({x}, {self.value(0)} % warpSize)",
            f"__shfl_xor({x}, {k} % warpSize)",
            f"__shfl_up({x}, {k} % 16, 16)",
            f"__shfl_down({x} * 0x100000003ull, {k} % 32) >> 16",
            f"__ballot({self.condition()}) % 1000003",
            f"__any({self.condition()}) + 2 * __all({self.condition()})",
            f"__builtin_amdgcn_readfirstlane({x})",
            f"__builtin_amdgcn_update_dpp({k}, {x}, 0x113, 15, 15, false)",
        )

    def swap_in_lock_step(self, target):
        """Reads only an active lane's slot, since either side of a branch may run first."""
        flip = f"{self.number()} % 32"
        return (
            f"{{ const bool is_there = __ballot(1) >> (__lane_id() ^ {flip}) & 1;\n"
            f"wave[t] = {self.value(1)};\nif (is_there) {target} += wave[t ^ {flip}]; }}\n"
        )

    def block(self, depth, together):
        return "{\n" + "".join(self.statements(self.random.randint(1, 3), depth, together)) + "}\n"

    def statements(self, count, depth, together):
        return [self.statement(depth, together) for _ in range(count)]

    def loop(self, depth, together):
        name, is_uniform = f"k{len(self.counters)}", self.pick(True, False)
        bound = self.uniform() if is_uniform else self.value(1)
        head = f"for (unsigned {name} = 0, end = {bound} % 4; {name} < end; ++{name})"
        if not is_uniform and self.pick(True, False):
            head = f"for (unsigned {name} = t; {name} < 40 * n; {name} += blockDim.x + 30)"
        leaves = self.pick(True, False, False)
        self.counters.append((name, is_uniform))
        body = [self.block(depth - 1, together and is_uniform and not leaves)]
        if leaves:
            way_out = f"if ({self.condition()}) {self.pick('break', 'continue')};\n"
            body += [way_out, self.block(depth - 1, False)]
        self.counters.pop()
        return f"{head} {{\n{''.join(body)}}}\n"

    def statement(self, depth, together):
        """`together` is true where all of a block's live threads come."""
        target, inner = self.pick(*_VARIABLES), depth - 1
        plain = [
            lambda: f"{target} = {target} * 3 + {self.value()};\n",
            lambda: f"{target} = {self.pick(self.uniform(), self.index())};\n",
            lambda: f"out[{self.pick('i', '1000 + 2 * i', '3000 - i')}] += {target};\n",
            lambda: f"((uint2*)out)[2000 + i] = make_uint2({target}, {self.value(1)});\n",
            lambda: f"((unsigned short*)out)[10000 + i] ^= {target};\n",
            lambda: f"own[{self.pick(self.value(0), self.uniform())} % 6] += {target};\n",
            lambda: f"atomicAdd(&out[6000 + {self.pick('n', target)} % 8], {self.value(1)});\n",
            lambda: f"if ({self.value(1)} % 23 == 0) return;\n",
        ]
        nested = [
            lambda: f"if ({self.condition()}) {self.block(inner, False)}",
            lambda: (
                f"if ({self.condition()}) {self.block(inner, False)}else {self.block(inner, False)}"
            ),
            lambda: (
                f"if ({self.uniform()} % 2) {self.block(inner, together)}"
                f"else {self.block(inner, together)}"
            ),
            lambda: (
                f"switch ({self.pick(self.value(1), self.uniform())} % 5) {{\n"
                f"case 0: {self.block(inner, False)} break;\ncase 1: case 3: {target} += 7;\n"
                f"default: {self.block(inner, False)}}}\n"
            ),
            *[lambda: self.loop(depth, together)] * 3,
        ]
        in_wave = [
            *[lambda: f"{target} += {self.across_lanes()};\n"] * 3,
            lambda: self.swap_in_lock_step(target),
        ]
        in_block = [
            lambda: (
                f"all[t] = {self.value(1)};\n__syncthreads();\n"
                f"{target} += all[({self.index()}) % 256];\n__syncthreads();\n"
            ),
            lambda: f"{target} += __syncthreads_count({self.condition()});\n",
            lambda: (
                f"atomicAdd(&all[{target} % 256], t);\n__syncthreads();\n"
                f"{target} ^= all[t];\n__syncthreads();\n"
            ),
        ]
        choices = plain + nested * (depth > 0) + (in_wave + in_block * together) * self.waits
        return self.pick(*choices)()

    def text(self, name):
        clear = (
            "__shared__ unsigned wave[256], all[256];\n"
            "for (unsigned k = t; k < 256; k += threads) wave[k] = all[k] = k;\n__syncthreads();\n"
        )
        return (
            f'extern "C" __global__ void {name}(const unsigned* in, unsigned* out, unsigned n) {{\n'
            "const unsigned threads = blockDim.x * blockDim.y * blockDim.z;\n"
            "const unsigned row = threadIdx.z * blockDim.y + threadIdx.y;\n"
            "const unsigned t = row * blockDim.x + threadIdx.x;\n"
            "const unsigned i = blockIdx.x * threads + t;\n"
            "unsigned a = in[i], b = t, c = n, d = 1, own[6];\n"
            "for (int k = 0; k < 6; ++k) own[k] = k;\n"
            f"{clear * self.waits}{''.join(self.statements(5, 2, True))}"
            "out[7000 + i] = a + 3 * b + 5 * c + 7 * d + own[a % 6];\n}\n"
        )


def random_program(seeds):
    """Prints a line for each kernel and each shape of block, with a hash of the results."""
    names = [f"kernel{seed}" for seed in seeds]
    kernels = "".join(_Kernel(seed).text(name) for seed, name in zip(seeds, names, strict=True))
    calls = "".join(f'  printHashes("{name}", {name});\n' for name in names)
    return f'#include "random_kernels.h"\n{kernels}int main() {{\n{calls}}}\n'
