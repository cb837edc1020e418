<template>
  <p id="stock">12 in stock</p>
</template>
