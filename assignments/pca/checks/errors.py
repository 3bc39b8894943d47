"""Python's, NumPy's and pandas' common exceptions, in plain words."""

import re

from .inputs import Call, shapes

# What the exception says, and what that means. Groups fill in the numbers, and {shapes} describes the arguments.
MEANINGS = {
    r"matmul: .*core dimension.*size (\d+) is different from (\d+)": "A matrix product has {1} columns on its left and {0} rows on its right, and these must be equal.{shapes}",
    r"shapes (\(.*?\)) and (\(.*?\)) not aligned": "A matrix product pairs shapes {0} and {1}. The left one's columns must match the right one's rows.{shapes}",
    r"matmul: Input operand \d does not have enough dimensions": "One side of a matrix product is a single number.",
    r"could not be broadcast together with shapes (\(.*?\)) (\(.*?\))": "An operation entry by entry, such as + or *, pairs shapes {0} and {1}. NumPy lines shapes up from their ends, and these do not fit.{shapes}",
    r"could not broadcast input array from shape (\(.*?\)) into shape (\(.*?\))": "Values of shape {0} are stored into a place of shape {1}.{shapes}",
    r"non-broadcastable output operand with shape (\(.*?\)).*shape (\(.*?\))": "An operator such as += cannot make an array of shape {0} grow to {1}.{shapes}",
    r"Cannot cast ufunc '(\w+)' output from dtype\('(\w+)'\) to dtype\('(\w+)'\)": "An operator such as -= or /= works in place, and an array of {2} cannot hold the {1} result. Make a new array.",
    r"numpy boolean (subtract|negative)": "NumPy does not subtract booleans. Convert them to floats first.",
    r"truth value of an? (array|Series|DataFrame)": "A whole {0} is used as one True or False. That happens with if, and, or and max, and when tuples that hold arrays are sorted without a key.",
    r"index (-?\d+) is out of bounds for axis (\d) with size (\d+)": "Index {0} is used on axis {1}, which has only {2} entries. Indices start at 0.{shapes}",
    r"(list|tuple) index out of range": "A {0} is read past its end. Indices start at 0, and the shape of a vector has one entry.{shapes}",
    r"too many indices for array: array is (\d)-dimensional, but (\d)": "A {0}-dimensional array is given {1} indices.{shapes}",
    r"axis (-?\d+) is out of bounds for array of dimension (\d)": "axis={0} is asked of an array that has {1} axes, which are counted from 0.",
    r"cannot reshape array of size (\d+) into shape ?(\(.*\))": "An array of {0} entries is reshaped to {1}, which holds another number.{shapes}",
    r"(list|tuple) indices must be integers or slices": "A {0} is indexed like an array. Check what the name holds, or convert it with np.array.",
    r"only integers, slices|indices must be integers|cannot be interpreted as an integer|only integer scalar arrays": "Something other than a whole number is used as an index or a size.",
    r"setting an array element with a sequence": "Several numbers are put where one fits, or rows of different lengths are made into one array.",
    r"can be converted to Python scalars|can only convert an array of size 1|cannot convert the series to": "A whole array is given to something that takes one number, such as float or a function of math.",
    r"Last 2 dimensions of the array must be square": "A function for square matrices is given one that is not.{shapes}",
    r"Singular matrix|not positive definite": "The matrix is singular, so it has no inverse and no Cholesky factor.",
    r"mean and cov must have same length|cov must be 2 dimensional|mean must be 1 dimensional": "The mean and the covariance that you draw with do not fit: they need shapes (k,) and (k, k).{shapes}",
    r"input array dimensions|input arrays must have same": "Arrays that are joined do not fit side by side.{shapes}",
    r"(too many|not enough) values to unpack \(expected (\d+)": "A result is unpacked into {1} names, and it has another number of parts.",
    r"name '(\w+)' is not defined": "{0} is not defined when your answer runs. Check its spelling, and that a cell defines or imports it.",
    r"local variable '(\w+)'": "{0} is used before it has been given a value.",
    r"'NoneType' object": "Something is None where you use it. Methods that work in place, such as sort, return None, and so does a function with no return.",
    r"'ellipsis'": "A ... has not been replaced yet.",
    r"'(\w+\.)*(\w+)' object has no attribute '(\w+)'": "You use .{2} on an object of type {1}, which has no such thing.",
    r"module '([\w.]+)' has no attribute '(\w+)'": "{0} has nothing named {1}.",
    r"'(\w+\.)*(\w+)' object is not callable": "A value of type {1} is followed by round brackets, as if it were a function.",
    r"'(\w+\.)*(\w+)' object is not (subscriptable|iterable)|invalid index to scalar": "Something that holds no entries is indexed or looped over, such as a number or a function that was not called.",
    r"unsupported operand type\(s\) for (\S+?):? .*?'([\w.]+)' and '([\w.]+)'": "{0} is used between the types {1} and {2}, which it cannot combine.",
    r"unexpected keyword argument '(\w+)'": "A function is given {0}=, which it does not take.",
    r"missing \d+ required|positional arguments? but \d+ (was|were) given": "A function is called with the wrong number of arguments.",
    r"^KeyError: .*?(\[.{1,80}\]).* in (the \[)?(index|columns)": "The labels {0} are looked up, and are not there.",
    r"Length mismatch: Expected axis has (\d+) elements, new values have (\d+)": "{1} labels are given to a table that has {0}.",
    r"^KeyError: (.{1,80})": "The label {0} is looked up, and is not there.",
    r"^ZeroDivisionError": "Something is divided by zero.",
    r"^RecursionError": "A function calls itself without end.",
    r"^MemoryError": "An array is far larger than the input. Look for broadcasting that forms every pair.{shapes}",
    r"out of bounds for u?int8": "A result is stored in 8-bit integers, which cannot hold it. Convert to floats first.",
    r"Can only compare identically-labeled|Unalignable boolean": "Two Series with different labels are compared. Line them up by label first.",
    r"Lengths must match|Length of values|Boolean index has wrong length|boolean index did not match": "Two things of different lengths are paired entry by entry.{shapes}",
    r"Cannot convert non-finite|cannot convert float NaN|Input \w* ?contains NaN": "There are missing values (NaN) where numbers are needed.",
    r"could not convert string to float|invalid literal for int|dtype '?(str|object)|Could not convert .* to numeric": "Text is used as if it were a number.",
    r"Index contains duplicate entries": "The same pair of labels occurs twice, so pivot cannot place it. Check which columns you pivot on.",
    r"has (\d+) features, but (\w+) is expecting (\d+)": "{1} was fitted to {2} columns, and is then given {0}. New rows must go through the same steps as the training rows.",
    r"inconsistent numbers of samples": "A model is given rows and labels of different lengths.",
    r"This (\w+) instance is not fitted": "{0} is used before it has been fitted.",
    r"Expected 2D array, got|Expected a 2-dimensional": "scikit-learn is given a vector, where it wants a row for each sample.",
    r"n_components=(\d+) must be between": "{0} components are asked for, which is more than these rows or columns allow.",
}  # fmt: skip


def in_plain_words(kind: str, text: str, call: Call) -> str:
    given = f" It was called with {shapes(call)}." if shapes(call) else ""
    for pattern, meaning in MEANINGS.items():
        if match := re.search(pattern, f"{kind}: {text}"):
            return meaning.format(*match.groups(), shapes=given)
    return ""
