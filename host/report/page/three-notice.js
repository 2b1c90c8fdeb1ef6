/* three.js, copyright its authors, under the MIT licence: https://threejs.org/license */
