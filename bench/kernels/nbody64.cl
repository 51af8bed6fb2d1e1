// Forces between all pairs, in double precision, with a square root and a division for each.
kernel void nbody64(global const double4* bodies, global double4* forces) {
  double4 self = bodies[get_global_id(0)];
  double3 force = 0;
  for (uint j = 0; j < get_global_size(0); ++j) {
    double3 d = bodies[j].xyz - self.xyz;
    double squared = d.x * d.x + d.y * d.y + d.z * d.z + 0.01;
    force += d * (bodies[j].w / (squared * sqrt(squared)));
  }
  forces[get_global_id(0)] = (double4)(force, 0);
}
