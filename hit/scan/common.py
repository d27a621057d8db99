"""The names of test_common's files, and of what they declare."""

import os

HEADER = "test_common.h"
SOURCE = "test_common.cpp"
SOURCE_OF_HEADER = {HEADER: SOURCE, "timer.h": "timer.cpp"}
SOURCES = tuple(SOURCE_OF_HEADER.values())

KERNELS_OF_BOTH_FORMS = ("vectorADD", "vectorADDReverse")
"""They may take a leading hipLaunchParm."""
KERNELS = {*KERNELS_OF_BOTH_FORMS, "addCount", "addCountReverse", "memsetReverse"}
CHECKERS = {
    *("initArrays", "initArraysForHost", "freeArrays", "freeArraysForHost", "setDefaultData"),
    *("checkVectorADD", "checkTest", "checkArray", "checkClose"),
}
_COMPARING = ("compareArrays", "withinAbs", "withinRel", "withinUlps")
ALSO_UNDER_CATCH2 = {"setNumBlocks", "get_time", "elapsed_time", *_COMPARING, *CHECKERS, *KERNELS}
"""The members of HipTest that the Catch2 headers have too."""
NOT_UNDER_CATCH2 = (
    *("N", "iterations", "blocksPerCU", "threadsPerBlock", "textureFilterMode", "debug_test"),
    *("memsetval", "memsetD8val", "memsetD16val", "memsetD32val"),
    *("p_gpuDevice", "p_verbose", "p_tests", "getHostThreadCount", "MAX_THREADS", "TYPENAME"),
    *("KNRM", "KRED", "KGRN", "KYEL", "KBLU", "KMAG", "KCYN", "KWHT", "HC", "aligned_free"),
    *("HIP_VISIBLE_DEVICES_STR", "CUDA_VISIBLE_DEVICES_STR", "PATH_SEPERATOR_STR", "NULL_DEVICE"),
    *("Pinned", "Unpinned", "MemTraits", "initArrays2DPitch", "initHIPArrays"),
    *("hip_skip_retcode", "parseStandardArguments", "parseSize", "parseInt", "parseUInt"),
)


def is_test_common(header: str) -> bool:
    return os.path.basename(header) == HEADER
