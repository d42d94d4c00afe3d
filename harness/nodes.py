"""Checks that a cluster's node would compute what a fit's stored key says."""

import re
from dataclasses import dataclass

from mdabench.harness.arrays import digest
from mdabench.harness.packing import PackedMethod, variables_named
from mdabench.harness.sources import trace_code

_SCORING = ("mdabench.harness.folds", "mdabench.harness.evaluation")
_DESCRIBES_A_MACHINE = re.compile(
    r"\w*PATH|HOME|USER|PWD|HOSTNAME|TMPDIR|\w+_THREADS|(CUDA|SLURM|MDABENCH)_\w+"
)


@dataclass(frozen=True)
class Setup:
    """What a method takes from its machine. A variable's value stays there: it may be secret."""

    libraries: dict[str, str]
    modules: dict[str, str]
    variables: dict[str, str]

    @classmethod
    def here(cls, method: PackedMethod) -> "Setup":
        code = trace_code(
            (*method.installed_modules, *_SCORING), referenced=method.description["libraries"]
        )
        return cls(
            # A version's suffix names the build, as in torch 2.13.0+cpu.
            {name: version.partition("+")[0] for name, version in code.libraries.items()},
            {name: digest(source.text) for name, source in code.sources.items()},
            {
                name: digest(value)
                for name, value in variables_named(method.words)
                if not _DESCRIBES_A_MACHINE.fullmatch(name)
            },
        )

    def differences(self, node: "Setup") -> list[str]:
        found = [
            f"{name} {node.libraries.get(name, 'missing')}, not {self.libraries.get(name, 'none')}"
            for name in _differing(self.libraries, node.libraries)
        ]
        packages = {name.partition(".")[0] for name in _differing(self.modules, node.modules)}
        found += [f"other code in {name}" for name in sorted(packages)]
        variables = _differing(self.variables, node.variables)
        return found + [f"another value of the variable {name}" for name in variables]


def _differing(ours: dict[str, str], theirs: dict[str, str]) -> list[str]:
    return sorted({name for name, _ in ours.items() ^ theirs.items()})
