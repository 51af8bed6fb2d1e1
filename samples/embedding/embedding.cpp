// Assembles a snippet, steps through its start, lets it finish, and reads its registers and memory.
#include <gcn/gcn.hpp>
#include <iostream>

int main() {
  gcn::Gpu gpu("gfx900");
  const gcn::Program squares = gpu.assemble(R"(
    s_load_dwordx2 s[4:5], s[0:1], 0
    v_lshlrev_b32 v1, 2, v0
    v_mul_u32_u24 v2, v0, v0
    s_waitcnt lgkmcnt(0)
    global_store_dword v1, v2, s[4:5])");
  const gcn::Buffer out = gpu.allocate(64 * sizeof(uint32_t));

  gcn::Run run = gpu.launch(squares, {out});
  run.step(2);
  std::cout << "v1[5] = " << run.wave().v[1][5] << ", next: " << run.wave().instruction << "\n";
  const gcn::Result result = run.finish();
  std::cout << result.status << ", out[9] = " << out.read<uint32_t>()[9] << "\n";
}
