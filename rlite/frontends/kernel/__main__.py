"""The kernel's process, which is tuned as the command's is."""

from rlite.frontends import process

process.tune()
with process.lasting_objects():
    from ipykernel.kernelapp import IPKernelApp

    from rlite.frontends.kernel.server import RKernel

IPKernelApp.launch_instance(kernel_class=RKernel)
