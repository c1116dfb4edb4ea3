void runKernels();

int main() { runKernels(); }
