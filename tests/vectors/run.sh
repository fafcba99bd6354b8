#!/bin/bash
# The release build must run on any x86-64 and still use its widest vectors. A small change can silently
# leave a loop scalar, so this looks for the calls to libmvec.
source "$(dirname "$0")/../../tools/lib/common.sh"

tools/build.sh
if grep -E -- ' -(march=|mavx|ffast-math|Ofast)' build/compile_commands.json; then
    die "A flag ties the build to one processor, or gives up IEEE arithmetic."
fi
[[ $(uname -m) == x86_64 ]] || exit 0

declare -A PREFIXES=([SSE2]=_ZGVb [AVX2]=_ZGVd [AVX-512]=_ZGVe)
symbols=$(nm -A --undefined-only build/libbd_{math,infer,models}.a)
mapfile -t kernels < <(grep _ZGV <<<"$symbols" | cut -d: -f2 | sort -u)
((${#kernels[@]} > 0)) || die "Nothing calls a vector function."

# A file that calls a vector function on behalf of a kernel has one clone for each instruction set.
for object in "${kernels[@]}"; do
    for set in "${!PREFIXES[@]}"; do
        grep -q ":$object: .* ${PREFIXES[$set]}" <<<"$symbols" || die "$object has no $set calls."
    done
done
echo "Vectorised for ${!PREFIXES[*]}: ${kernels[*]}"
