#include "draw/png_url.hpp"

#include <algorithm>

namespace stepwell::draw {
namespace {

std::string big_endian(std::uint32_t value) {
    return {static_cast<char>(value >> 24), static_cast<char>(value >> 16), static_cast<char>(value >> 8),
            static_cast<char>(value)};
}

/// Each byte less the one above it if the whole row is the same as that above, else less the one to its left.
std::string filtered_rows(const Image& image) {
    const std::size_t stride = sizeof(Color) * image.width;
    const std::string_view bytes(reinterpret_cast<const char*>(image.pixels.data()), stride * image.height);
    std::string rows;
    for (std::size_t start = 0; start < bytes.size(); start += stride) {
        const std::string_view row = bytes.substr(start, stride);
        const bool repeats = start > 0 && row == bytes.substr(start - stride, stride);
        rows += repeats ? '\2' : '\1';
        for (std::size_t i = 0; i < stride; ++i)
            rows +=
                repeats ? '\0' : static_cast<char>(row[i] - (i < sizeof(Color) ? 0 : row[i - sizeof(Color)]));
    }
    return rows;
}

/// RFC 1950 and 1951: one block in the fixed Huffman code, whose only matches repeat the last byte.
std::string zlib_stream(std::string_view bytes) {
    std::string stream = "\x78\x01";
    unsigned used = 0;
    const auto put = [&](std::size_t code, int bits) {
        while (bits-- > 0) {
            if (used % 8 == 0)
                stream += '\0';
            stream.back() = static_cast<char>(stream.back() | ((code >> bits & 1) << used++ % 8));
        }
    };
    put(0b110, 3);
    for (std::size_t i = 0; i < bytes.size();) {
        const std::string_view ahead = bytes.substr(i, 258);
        const std::size_t run = i == 0 ? 0 : std::min(ahead.find_first_not_of(bytes[i - 1]), ahead.size());
        if (run >= 3) {
            const std::size_t length =
                run == 258 ? run : std::min<std::size_t>(run, 10); // these need no extra bits
            run == 258 ? put(0xc5, 8) : put(length - 2, 7);
            put(0, 5);
            i += length;
        } else {
            const unsigned byte = static_cast<unsigned char>(bytes[i++]);
            byte < 144 ? put(0x30 + byte, 8) : put(0x100 + byte, 9);
        }
    }
    put(0, 7);
    std::uint32_t sum = 1;
    std::uint32_t sum_of_sums = 0;
    for (const char byte : bytes) {
        sum = (sum + static_cast<unsigned char>(byte)) % 65521;
        sum_of_sums = (sum_of_sums + sum) % 65521;
    }
    return stream + big_endian(sum_of_sums << 16 | sum);
}

std::string png_chunk(const std::string& type_and_data) {
    std::uint32_t crc = ~0U;
    for (const char byte : type_and_data) {
        crc ^= static_cast<unsigned char>(byte);
        for (int bit = 0; bit < 8; ++bit)
            crc = crc >> 1 ^ (crc & 1) * 0xedb88320;
    }
    return big_endian(static_cast<std::uint32_t>(type_and_data.size() - 4)) + type_and_data +
           big_endian(~crc);
}

std::string base64(std::string_view bytes) {
    constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::string text;
    for (std::size_t start = 0; start < bytes.size(); start += 3) {
        const std::string_view three = bytes.substr(start, 3);
        std::uint32_t bits = 0;
        for (std::size_t i = 0; i < three.size(); ++i)
            bits |= std::uint32_t{static_cast<unsigned char>(three[i])} << (16 - 8 * i);
        for (std::size_t i = 0; i < 4; ++i)
            text += i <= three.size() ? digits[bits >> (18 - 6 * i) & 63] : '=';
    }
    return text;
}

} // namespace

std::string png_url(const Image& image) {
    const std::string eight_bit_rgba{8, 6, 0, 0, 0};
    return "data:image/png;base64," +
           base64("\x89PNG\r\n\x1a\n" +
                  png_chunk("IHDR" + big_endian(image.width) + big_endian(image.height) + eight_bit_rgba) +
                  png_chunk("IDAT" + zlib_stream(filtered_rows(image))) + png_chunk("IEND"));
}

} // namespace stepwell::draw
