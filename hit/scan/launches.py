"""Tells the old `hipLaunchKernel` macro from the function that now has its name."""

from collections.abc import Iterator

from hit.scan.tokens import Token, code_tokens

_FUNCTION_ARGUMENT_COUNT = 6


def launch_forms(texts: list[str]) -> set[str]:
    """Which of "macro" and "function" the files of one translation unit call."""
    callers = [code_tokens(text) for text in texts if "hipLaunchKernel(" in _compact(text)]
    if not callers:
        return set()
    has_old_kernels = any(
        token.text == "hipLaunchParm"
        for text in texts
        if "hipLaunchParm" in text
        for token in code_tokens(text)
    )
    return {
        "macro" if _is_macro_call(arguments, has_old_kernels) else "function"
        for tokens in callers
        for arguments in _calls(tokens)
    }


def _compact(text: str) -> str:
    return "".join(text.split()) if "hipLaunchKernel" in text else ""


def _calls(tokens: list[Token]) -> Iterator[list[list[str]]]:
    arguments: list[list[str]] = []
    depth = 0
    previous = ""
    for token in tokens:
        if depth == 0:
            if previous == "hipLaunchKernel" and token.text == "(":
                arguments, depth = [[]], 1
        elif depth == 1 and token.text == ",":
            arguments.append([])
        else:
            depth += (token.text in ("(", "[", "{")) - (token.text in (")", "]", "}"))
            if depth == 0:
                yield arguments
            else:
                arguments[-1].append(token.text)
        previous = token.text


def _is_macro_call(arguments: list[list[str]], has_old_kernels: bool) -> bool:
    kernel = arguments[0]
    if "void" in kernel:  # The function takes its kernel cast to `const void*`.
        return False
    if has_old_kernels or "HIP_KERNEL_NAME" in kernel or "HipTest" in kernel:
        # The function's fourth argument is the array of arguments, the macro's a byte count.
        is_function_shaped = len(arguments) == _FUNCTION_ARGUMENT_COUNT and any(
            "arg" in word.lower() or "param" in word.lower() for word in arguments[3]
        )
        return not is_function_shaped
    return False
