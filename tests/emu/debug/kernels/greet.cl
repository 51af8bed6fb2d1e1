kernel void greet(void) {
  if (get_global_id(0) == 3) printf("item %d\n", 3);
}
