# Builds the benchmarks into OUT, a folder that runs on any machine with a GPU, CUDA and Python.
OUT ?= ../../build/bench
ARCH ?= sm_90
FLAGS := -O3 -arch=$(ARCH)
WARPFIT := $(shell command -v warpfit)
RUNTIME := $(dir $(WARPFIT))../lib/libwarpfit-runtime.a
REWRITER := $(dir $(WARPFIT))../libexec/warpfit $(wildcard $(dir $(WARPFIT))../include/warpfit/*.h)
export WARPFIT_STRICT := 1

all: $(OUT)/layouts $(OUT)/gathers $(OUT)/spmv $(OUT)/run

$(OUT)/run: report.py
	install -D $< $@

$(OUT)/gathers $(OUT)/spmv: $(OUT)/%: $(OUT)/objects/%.o $(RUNTIME)
	warpfit-nvcc $(FLAGS) $< -lcusparse -Xlinker=-s,--as-needed -o $@

$(OUT)/layouts: $(addprefix $(OUT)/objects/layouts/,main.o hand.o untuned.o untuned.rewritten.o \
                                                    pitched.o pitched.rewritten.o pitched.hand.o \
                                                    strided.o strided.rewritten.o strided.hand.o)
	nvcc $(FLAGS) $^ -lcublas -Xlinker=-s -o $@

$(OUT)/objects/layouts/%.rewritten.o: layouts/%.cu layouts/Kernels.h $(REWRITER)
	mkdir -p $(@D) && warpfit-nvcc $(FLAGS) -DBUILT_AS=rewritten -c $< -o $@

$(OUT)/objects/layouts/%.hand.o: layouts/%.cu layouts/Kernels.h
	mkdir -p $(@D) && nvcc $(FLAGS) -DBUILT_AS=hand -DBY_HAND=1 -c $< -o $@

$(OUT)/objects/layouts/%.o: layouts/%.cu layouts/Kernels.h Timing.h Random.h
	mkdir -p $(@D) && nvcc $(FLAGS) -c $< -o $@

$(OUT)/objects/%.o: %.cu $(wildcard *.h) $(REWRITER)
	mkdir -p $(@D) && warpfit-nvcc $(FLAGS) -c $< -o $@
