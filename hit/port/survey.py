"""Everything old in the files given."""

from hit.port.blocks import Blocks
from hit.port.complex_numbers import complex_operators
from hit.port.directives import old_directives
from hit.port.findings import Finding
from hit.port.hcc import hcc_forms
from hit.port.intrinsics import lost_intrinsics
from hit.port.kernels import old_launches
from hit.port.names import old_names
from hit.port.project import Project
from hit.port.removed import removed_forms
from hit.port.standard_headers import missing_standard_headers
from hit.port.symbols import symbols_as_strings
from hit.port.textures import texture_references
from hit.port.vectors import old_vectors

_IN_EACH_FILE = (
    *(old_directives, old_names, symbols_as_strings, missing_standard_headers),
    *(removed_forms, lost_intrinsics, old_vectors, complex_operators, texture_references),
)


def survey(project: Project) -> list[Finding]:
    blocks = Blocks(project)
    findings = [*old_launches(project), *blocks.missing(), *blocks.kernels_in_c()]
    for source in project.given:
        findings += hcc_forms(source)
        findings += (finding for find in _IN_EACH_FILE for finding in find(source, project))
    return sorted(findings, key=lambda finding: (finding.source.path, finding.offset))
