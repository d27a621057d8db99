find_program(HIT_HIPCC hipcc REQUIRED)
set(HIT_HIP_INCLUDE_DIR /usr/include)
