// The forms of GCN assembly that the device translates.
#include "cases.h"

#define LOAD(instruction, result, address) \
  asm volatile(instruction " %0, %1 glc\n s_waitcnt vmcnt(0)" : "=v"(result) : "v"(address))
#define STORE(instruction, address, value) \
  asm volatile(instruction " %0, %1 glc slc" : : "v"(address), "v"(value) : "memory")

__global__ void compute(int* data, unsigned left, unsigned right, unsigned long addend) {
  int* source = data + 100;
  *source = 0x123481fe;
  LOAD("flat_load_sbyte", data[0], source);
  LOAD("flat_load_ubyte", data[1], source);
  LOAD("flat_load_sshort", data[2], source);
  LOAD("flat_load_ushort", data[3], source);

  data[4] = data[5] = 0x11223344;
  data[6] = -1;
  STORE("flat_store_byte", data + 4, 0x66778899);
  STORE("flat_store_short", data + 5, 0x66778899);

  unsigned long sum, carries;
  asm("v_mad_u64_u32 %0, %1, %2, %3, %4"
      : "=v"(sum), "=s"(carries)
      : "v"(left), "v"(right), "v"(addend));
  data[7] = sum >> 32;
  data[8] = sum;
}

// The last block goes first. One half of the message is the turn, and the other a running total.
__global__ void relay(int* data) {
  auto* mailbox = reinterpret_cast<__uint128_t*>(data + 4);
  const unsigned turn = gridDim.x - 1 - blockIdx.x;
  __uint128_t message;
  while (true) {
    LOAD("flat_load_dwordx4", message, mailbox);
    if (static_cast<unsigned>(message) == turn) break;
  }
  message += (__uint128_t{turn + 1} << 64) + 1;
  data[0] = message;
  data[1] = message >> 64;
  STORE("flat_store_dwordx4", mailbox, message);
}

int main(int argc, char** argv) {
  return runCase(
      argc, argv,
      {{"values", [](int* d) { compute<<<1, 1>>>(d, 0xfffffffe, 0x80000003, 0x9000000000000009); }},
       {"relay", [](int* d) { relay<<<40, 1>>>(d); }}});
}
