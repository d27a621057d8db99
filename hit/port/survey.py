"""Everything old in the files given."""

from hit.port.blocks import Blocks
from hit.port.dialect import hcc_dialect
from hit.port.directives import old_directives
from hit.port.findings import Finding
from hit.port.kernels import old_launches
from hit.port.names import old_names
from hit.port.project import Project
from hit.port.symbols import symbols_as_strings


def survey(project: Project) -> list[Finding]:
    findings = [*old_launches(project), *Blocks(project).missing()]
    for source in project.given:
        findings += [*old_directives(source), *old_names(source, project)]
        findings += [*symbols_as_strings(source, project), *hcc_dialect(source)]
    return sorted(findings, key=lambda finding: (finding.source.path, finding.offset))
