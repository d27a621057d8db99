"""Whether a token is compiled once its file is ported. What the port brings back is ported too."""

from functools import cache

from hit.port.branches import Branch, Truth, Vendor, all_of, branch_at, branches, macros_of, taken
from hit.port.hcc import macros_brought_back
from hit.scan.code import Code


def is_compiled(code: Code, index: int, vendor: Vendor) -> Truth:
    branch = branch_at(code, index)
    return _compiled(code, vendor)[branch] if branch else True


def may_be_compiled(code: Code, index: int, *vendors: Vendor) -> bool:
    """For any of these vendors, or with none named, for either."""
    return any(is_compiled(code, index, each) is not False for each in vendors or ("amd", "nvidia"))


@cache
def _compiled(code: Code, vendor: Vendor) -> dict[Branch, Truth]:
    truths: dict[Branch, Truth] = {}
    for branch in branches(code):
        if branch is branch.group[0]:
            outer = truths[branch.outer] if branch.outer else True
            macros = macros_of(code, vendor)
            if vendor == "amd":
                macros = macros | macros_brought_back(code, branch.group)
            for each, truth in taken(code, branch.group, macros).items():
                truths[each] = all_of([outer, truth])
    return truths
