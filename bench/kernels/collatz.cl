// A divergent loop: neighbouring lanes need very different numbers of steps.
kernel void collatz(global uint* out) {
  uint x = get_global_id(0) + 1, steps = 0;
  while (x > 1 && steps < 400) {
    x = (x & 1) ? 3 * x + 1 : x / 2;
    ++steps;
  }
  out[get_global_id(0)] = steps;
}
