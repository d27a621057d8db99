// Splits warps into teams, for the _sync functions. All teams make the same call, each with its own
// mask, while the lanes that are in no team stay away.
#pragma once

#include "lanes.h"

// What a thread is given. Its team is 0 if it has none.
struct Player {
  Mask team;
  int value;
};

// A player as the host sees it, for working out what it should have been told.
struct Seat {
  int lane;
  const Player* warp;
  int lanes;

  Mask team() const { return warp[lane].team; }
  int value() const { return warp[lane].value; }

  template <typename Condition>
  Mask teammatesWhose(Condition condition) const {
    Mask mask = 0;
    for (int other = 0; other < lanes; ++other) {
      if (condition(warp[other].value)) mask |= Mask{1} << other;
    }
    return mask & team();
  }

  std::vector<int> teamValues() const {
    std::vector<int> values;
    for (int other = 0; other < lanes; ++other) {
      if (team() >> other & 1) values.push_back(warp[other].value);
    }
    return values;
  }
};

// Runs `kernel` in one block with many teams and values, and calls check(seat, answer) for each
// player that has a team. Teams are made of whole runs of `run` lanes.
template <typename Answer, typename Check>
void checkTeams(void (*kernel)(const Player*, Answer*), int run, Check check) {
  const int lanes = attribute(hipDeviceAttributeWarpSize);
  const int threads = 3 * lanes;
  const auto drawn = randomBetween(threads, 0, 4);
  const std::pair<const char*, std::vector<int>> lineUps[] = {
      {"whole warps", std::vector(threads, 1)},
      {"the first 24 lanes", tabulate(threads, [=](int i) { return i % lanes < 24 ? 1 : 0; })},
      {"two halves", tabulate(threads, [=](int i) { return 1 + i % lanes / (lanes / 2); })},
      {"scattered teams", tabulate(threads, [&](int i) { return drawn[i / run]; })},
  };
  const std::pair<int, int> ranges[] = {{-1000000, 1000000}, {0, 3}, {0, 0}, {7, 7}};
  for (const auto& lineUp : lineUps) {
    const std::vector<int>& numbers = lineUp.second;
    for (const auto& range : ranges) {
      trying("%s, with values from %d to %d", lineUp.first, range.first, range.second);
      const auto values = randomBetween(threads, range.first, range.second);
      const auto players = tabulate(threads, [&](size_t i) {
        const Mask team = lanesWhere(i, [&](size_t j) { return numbers[j] == numbers[i]; });
        return Player{numbers[i] ? team : 0, values[i]};
      });
      const DeviceArray<Player> in(players);
      const DeviceArray<Answer> out(threads);
      kernel<<<1, threads>>>(in, out);
      const auto answers = out.read();
      for (int i = 0; i < threads; ++i) {
        if (numbers[i]) check(Seat{i % lanes, &players[i - i % lanes], lanes}, answers[i]);
      }
    }
  }
}
