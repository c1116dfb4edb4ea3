// warpfit-nvcc adds this to the preprocessor's run from which ccache makes its key.
// The mention of __TIME__ keeps ccache from skipping that run the next time.
enum : long long { WarpfitIdentity = WARPFIT_IDENTITY };
