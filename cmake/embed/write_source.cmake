# Writes `output`, the C++ source that defines stepwell::embedded::`name`() for `files`.

set(entries "")
foreach(file IN LISTS files)
    cmake_path(GET file FILENAME file_name)
    file(SIZE "${file}" size)
    file(READ "${file}" hex HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
    string(APPEND entries "        {\"${file_name}\", {\"${escaped}\", ${size}}},\n")
endforeach()

file(WRITE "${output}" "#include \"embedded/${name}.hpp\"

std::span<const stepwell::embedded::File> stepwell::embedded::${name}() {
    static constexpr File files[] = {
${entries}    };
    return files;
}
")
