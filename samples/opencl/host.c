// An ordinary OpenCL host, which knows nothing of the emulator. It runs the kernel `sum` of a file, be that
// OpenCL C or a code object from gcnas. Give it too much LDS, or too little under --check.
//
//   cc samples/opencl/host.c -lOpenCL -o build/host
//   gcnemu exec -- build/host samples/opencl/sum.cl [LDS_BYTES]
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { kGroups = 4, kGroupItems = 256, kItems = kGroups * kGroupItems };

static void check(cl_int code, const char* step) {
  if (code == CL_SUCCESS) return;
  printf("%s failed with error %d\n", step, code);
  exit(3);
}

static cl_program build(cl_context context, cl_device_id device, const char* path) {
  static char content[1 << 20];
  FILE* file = fopen(path, "rb");
  check(file ? CL_SUCCESS : CL_INVALID_VALUE, "opening the file");
  const size_t size = fread(content, 1, sizeof content, file);
  fclose(file);

  cl_int code;
  const char* text = content;
  const unsigned char* binary = (const unsigned char*)content;
  cl_program program = memcmp(content, "\177ELF", 4) == 0
                           ? clCreateProgramWithBinary(context, 1, &device, &size, &binary, NULL, &code)
                           : clCreateProgramWithSource(context, 1, &text, &size, &code);
  check(code, "creating the program");
  code = clBuildProgram(program, 0, NULL, "", NULL, NULL);
  check(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof content, content, NULL),
        "the log");
  fputs(content, stderr);
  check(code, "building");
  return program;
}

int main(int argc, char** argv) {
  check(argc > 1 ? CL_SUCCESS : CL_INVALID_VALUE, "host FILE [LDS_BYTES]");
  const size_t lds_bytes = argc > 2 ? strtoul(argv[2], NULL, 0) : kGroupItems * sizeof(cl_uint);

  cl_platform_id platform;
  cl_device_id device;
  char name[256];
  check(clGetPlatformIDs(1, &platform, NULL), "finding a platform");
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "finding a device");
  check(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL), "asking its name");

  cl_int code;
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &code);
  check(code, "creating a context");
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, &code);
  check(code, "creating a queue");
  cl_kernel kernel = clCreateKernel(build(context, device, argv[1]), "sum", &code);
  check(code, "creating the kernel");

  cl_uint values[kItems], sums[kGroups];
  for (int i = 0; i < kItems; ++i) values[i] = i;
  cl_mem input =
      clCreateBuffer(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, sizeof values, values, &code);
  check(code, "creating the input");
  cl_mem output = clCreateBuffer(context, CL_MEM_WRITE_ONLY, sizeof sums, NULL, &code);
  check(code, "creating the output");
  check(clSetKernelArg(kernel, 0, sizeof input, &input), "argument 0");
  check(clSetKernelArg(kernel, 1, sizeof output, &output), "argument 1");
  check(clSetKernelArg(kernel, 2, lds_bytes, NULL), "argument 2");

  const size_t global = kItems, local = kGroupItems;
  cl_event done;
  check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, &local, 0, NULL, &done), "the launch");
  check(clWaitForEvents(1, &done), "the kernel");
  check(clEnqueueReadBuffer(queue, output, CL_TRUE, 0, sizeof sums, sums, 0, NULL, NULL), "reading");
  printf("%s: %u %u %u %u\n", name, sums[0], sums[1], sums[2], sums[3]);
  return 0;
}
