// A stopwatch that adds up the wall time between each Start() and Stop().
#pragma once

typedef long long i64;

class CPerfCounter {
 public:
  void Start();
  void Stop();
  void Reset();                   // Sets the total to zero.
  double GetElapsedTime() const;  // The total, in seconds.

 private:
  bool running_ = false;
  i64 startNanoseconds_ = 0;
  i64 totalNanoseconds_ = 0;
};
