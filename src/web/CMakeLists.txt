# core.js and core.wasm, which web/build.js packs into the page.
stepwell_glob_sources(sources GLOB)
add_executable(core ${sources} ../platform/no_threads.cpp)
target_link_libraries(core PRIVATE stepwell_viewer stepwell_export embind)
target_compile_options(core PRIVATE -Os)
set_target_properties(core PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 16)
target_link_options(core PRIVATE
    -O1 -g0 # above this Binaryen runs, which takes minutes and saves little after compression
    -sMODULARIZE -sEXPORT_ES6 -sUSE_ES6_IMPORT_META=0 -sENVIRONMENT=worker -sDYNAMIC_EXECUTION=0 -sWASM_BIGINT
    -sASSERTIONS=0 -sEXPORTED_RUNTIME_METHODS=FS -sINCOMING_MODULE_JS_API=instantiateWasm
    -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=1GB -sINITIAL_MEMORY=32MB -sSTACK_SIZE=8MB
    -Wl,--stack-first # so that an overflow traps, and spoils no data
    --no-entry)
