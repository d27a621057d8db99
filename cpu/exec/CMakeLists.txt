add_library(hit_exec INTERFACE)
