/* Print the OpenCL that VkFFT generates for one plan, with a form feed after each kernel.

   Arguments: double precision (0 or 1), the kind (0 complex, 1 real, 2 DCT-II), and the sizes.
   The few OpenCL calls that planning makes are answered here, as an AMD GPU would. */
#define VKFFT_BACKEND 3
#define CL_TARGET_OPENCL_VERSION 120
#include "vkFFT.h"

static void *made(cl_int *status) {
  static int handle;
  *status = CL_SUCCESS;
  return &handle;
}

cl_int clGetDeviceInfo(cl_device_id, cl_device_info what, size_t size, void *out, size_t *) {
  uint64_t answers[3] = {256, 256, 256}; /* work-items */
  if (what == CL_DEVICE_VENDOR_ID) answers[0] = 0x1002;
  if (what == CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS) answers[0] = 3;
  if (what == CL_DEVICE_LOCAL_MEM_SIZE) answers[0] = 65536;
  memcpy(out, answers, size);
  return CL_SUCCESS;
}

cl_program clCreateProgramWithSource(cl_context, cl_uint, const char **text, const size_t *,
                                     cl_int *status) {
  printf("%s\f", text[0]);
  return made(status);
}

cl_int clBuildProgram(cl_program, cl_uint, const cl_device_id *, const char *,
                      void (*)(cl_program, void *), void *) {
  return CL_SUCCESS;
}

cl_kernel clCreateKernel(cl_program, const char *, cl_int *status) { return made(status); }

cl_mem clCreateBuffer(cl_context, cl_mem_flags, size_t, void *, cl_int *status) {
  return made(status);
}

int main(int count, char **words) {
  cl_int status;
  cl_device_id device = made(&status);
  cl_context context = made(&status);
  cl_mem buffer = made(&status);
  uint64_t buffer_bytes = 1 << 28;
  VkFFTConfiguration plan = {.device = &device, .context = &context, .makeForwardPlanOnly = 1};
  plan.buffer = &buffer;
  plan.bufferSize = &buffer_bytes;
  plan.doublePrecision = atoi(words[1]);
  plan.performR2C = atoi(words[2]) == 1;
  plan.performDCT = atoi(words[2]) == 2 ? 2 : 0;
  plan.FFTdim = count - 3;
  for (int axis = 0; axis < count - 3; axis++) plan.size[axis] = atoi(words[3 + axis]);
  static VkFFTApplication application;
  return initializeVkFFT(&application, plan) != VKFFT_SUCCESS;
}
