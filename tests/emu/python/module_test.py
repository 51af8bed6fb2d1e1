"""How the module treats arrays, errors and interruptions. samples/python has its ordinary use."""
import signal

import numpy as np
import pytest

import gcn

# out[i] = in[i] + the third argument
ADD = """
  s_load_dwordx4 s[4:7], s[0:1], 0
  s_load_dword s8, s[0:1], 16
  v_lshlrev_b32 v1, 2, v0
  s_waitcnt lgkmcnt(0)
  global_load_dword v2, v1, s[6:7]
  s_waitcnt vmcnt(0)
  v_add_u32 v2, s8, v2
  global_store_dword v1, v2, s[4:5]
"""


@pytest.fixture
def gpu():
    return gcn.Gpu("gfx900")


def add(gpu, out, source, count=4):
    return gpu.run(gpu.assemble(ADD), [out, source, np.uint32(10)], local_size=count, check=True)


def test_views_and_byte_orders_are_updated_in_place(gpu):
    whole = np.zeros(8, ">u4")
    assert add(gpu, whole[::2], np.arange(4, dtype=np.uint32).reshape(2, 2).T).ok
    assert whole.tolist() == [10, 0, 12, 0, 11, 0, 13, 0]
    single = np.array(5, np.uint32)
    assert add(gpu, single, single, 1).ok
    assert single.shape == () and single == 15


def test_no_store_is_lost_in_silence(gpu):
    values = np.arange(8, dtype=np.uint32)
    with pytest.raises(gcn.Error, match="0 and 1 overlap"):
        add(gpu, values[1:], values)
    fixed = np.frombuffer(bytes(16), np.uint32)
    assert add(gpu, values, fixed).ok
    with pytest.raises(gcn.Error, match="argument 0, which is a read-only"):
        add(gpu, fixed, values)


def test_buffers_stay_on_the_device(gpu):
    buffer = gpu.upload(np.arange(4, dtype=np.uint32))
    for _ in range(2):
        add(gpu, buffer, buffer)
    assert gpu.download(buffer, np.uint32).tolist() == [20, 21, 22, 23]


def test_a_fault_is_a_result(gpu):
    result = add(gpu, np.zeros(3, np.uint32), np.zeros(4, np.uint32))
    assert (result.status, result.findings[-1].kind) == ("fault", "global-out-of-range")
    assert result.findings[-1]["places"][0]["line"] == 9
    assert "global_store_dword" in repr(result)


def test_mistakes_are_raised(gpu):
    with pytest.raises(gcn.Error, match="unknown instruction"):
        gpu.assemble("nonsense")
    with pytest.raises(gcn.Error, match="not an ELF"):
        gpu.load(b"\xff")
    with pytest.raises(gcn.Error, match="unknown target"):
        gcn.Gpu("gfx1")
    with pytest.raises(TypeError, match=r"np.uint32\(5\)"):
        gpu.run(gpu.assemble("s_endpgm"), [5])
    with pytest.raises(TypeError):
        gpu.run(gpu.assemble("s_endpgm"), global_size=1.5)
    with pytest.warns(gcn.BuildWarning, match="older spelling"):
        gpu.assemble("v_cmp_lg_i32 vcc, 0, v0")


def test_a_code_object_loads_again(gpu):
    code_object = gpu.assemble("s_mov_b32 s5, N", define={"N": 77}).code_object
    assert gcn.encode("s_mov_b32 s5, 77", "gfx900") in code_object
    run = gpu.launch(gpu.load(code_object))
    assert run.finish().stats["wave_instructions"] >= 1
    assert run.wave().s[5] == 77


def test_a_wave_has_its_agprs():
    gpu = gcn.Gpu("gfx90a")
    run = gpu.launch(gpu.assemble("v_accvgpr_write_b32 a1, v0"))
    assert run.finish().ok
    assert run.wave().a[1].tolist() == list(range(64))


def test_an_endless_kernel_can_be_interrupted(gpu):
    endless = gpu.assemble("1: s_add_u32 s5, s5, 1\ns_branch 1b")
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 0.2)
    with pytest.raises(KeyboardInterrupt):
        gpu.run(endless)
    assert gpu.run(gpu.assemble("s_endpgm")).ok
